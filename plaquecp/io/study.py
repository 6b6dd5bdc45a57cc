"""Finding the cases."""

from collections.abc import Sequence
from pathlib import Path

from plaquecp.case import Case, Study
from plaquecp.io.sheets import read_sheet


def is_sheet(path: str | Path) -> bool:
    return Path(path).suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet")


def find_cases(
    sources: Sequence[str | Path],
    *,
    masks: Path | None = None,
    mask_suffix: str | None = None,
    require_outline: bool = False,
) -> Study:
    cases = []

    def beside(scan: Path) -> tuple[str, ...]:
        return tuple(
            map(str, sorted((masks or scan.parent).glob(f"{scan.stem}{mask_suffix or '_mask'}*")))
        )

    for source in map(Path, sources):
        if (source / "cases.csv").exists():
            source /= "cases.csv"
        if is_sheet(source):
            sheet, root = read_sheet(source), source.parent
            for cells in zip(*map(sheet.text, sheet.columns), strict=True):
                row = dict(zip(sheet.columns, cells, strict=True))
                image = root / row["image"]
                outlines = (str(root / row["mask"]),) if row.get("mask") else beside(image)
                known = {k: row.get(k, "") for k in ("patient", "side", "label")} | {
                    k: float(row[k]) for k in ("px_per_mm", "blood", "adventitia") if row.get(k)
                }
                cases.append(
                    Case(row.get("id") or image.stem, str(image), outlines, str(root), **known)
                )
            continue
        root = source if source.is_dir() else source.parent
        for scan in sorted(source.rglob("*.*")) if source.is_dir() else [source]:
            if scan.suffix in (".png", ".bmp", ".tif", ".jpg", ".dcm") and not scan.stem.endswith(
                mask_suffix or "_mask"
            ):
                cases.append(
                    Case(
                        scan.relative_to(root).with_suffix("").as_posix(),
                        str(scan),
                        beside(scan),
                        str(root),
                    )
                )
    return Study(cases)
