"""Check that the releases pip would pick have wheels on every system that we support.

pip takes the newest release even where that must be compiled. So resolve freely first, and then
ask for wheels of exactly those releases.
"""

import os
import subprocess
import sys
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHONS = ("3.11", "3.13")
SYSTEMS = (
    "x86_64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-manylinux_2_28",
)
os.environ["MACOSX_DEPLOYMENT_TARGET"] = "13.0"


def resolve(python, system, *arguments, pins=None):
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--system-certs"]
    command += ["--python-version", python, "--python-platform", system, *arguments]
    return subprocess.run(command, cwd=ROOT, input=pins, stdout=subprocess.PIPE, text=True)


failed = []
for python, system in product(PYTHONS, SYSTEMS):
    picked = resolve(python, system, "pyproject.toml", "--extra", "dask")
    wheels = resolve(python, system, "-", "--no-deps", "--only-binary", ":all:", pins=picked.stdout)
    if picked.returncode or wheels.returncode:
        failed.append(f"Python {python} on {system}")
if failed:
    sys.exit(f"Some dependency has no wheel for {', '.join(failed)}.")
print("Every dependency has a wheel on every system.")
