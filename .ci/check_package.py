"""Install plaquecp outside the checkout and use it: `check_package.py wheel|sdist|git [PYTHON]`."""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
form, python = sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else sys.executable

with tempfile.TemporaryDirectory() as folder:
    scratch = Path(folder)

    def run(*command):
        subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)

    run(sys.executable, "-m", "build", "--quiet", "--outdir", scratch, ROOT)
    (wheel,), (sdist,) = scratch.glob("*.whl"), scratch.glob("*.tar.gz")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    files = [path for path in (ROOT / "plaquecp").rglob("*") if path.is_file()]
    source = {
        path.relative_to(ROOT).as_posix() for path in files if "__pycache__" not in path.parts
    }
    assert packed == source, f"the wheel and the package differ in {packed ^ source}"

    run(python, "-m", "venv", "env")
    target = {"wheel": wheel, "sdist": sdist, "git": f"git+{ROOT.as_uri()}"}[form]
    from_source = [] if form == "wheel" else ["--no-binary", "plaquecp"]
    run("env/bin/pip", "install", "--quiet", "--only-binary", ":all:", *from_source, target)
    plaquecp, samples = scratch / "env/bin/plaquecp", ROOT / "sample_images"
    run(plaquecp, "--version")
    run(plaquecp, "extract", samples, "-o", "features.csv")
    run(plaquecp, "evaluate", "features.csv", "--report", "study.html")
    assert len((scratch / "features.csv").read_text().splitlines()) == 61
    assert "60 labeled cases" in (scratch / "study.html").read_text("utf-8")
print(f"The {form} installs and works.")
