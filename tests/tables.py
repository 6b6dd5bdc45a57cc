"""Small simulated feature tables."""

import numpy as np
import pandas as pd

OURS = ["sf_mean", "sf_std", "glds_asm", "shape_area_px", "morph_l_pdf_00", "morph_l_cdf_00"]


def foreign(cases=40, shift=1.5, seed=0, columns=tuple("abcdef")):
    """Alternately asymptomatic and symptomatic cases, the latter shifted in three features."""
    ill = np.arange(cases) % 2 == 1
    values = np.random.default_rng(seed).normal(size=(cases, len(columns)))
    values[ill, :3] += shift
    table = pd.DataFrame(values, columns=list(columns))
    table.insert(0, "label", np.where(ill, "symptomatic", "asymptomatic"))
    table.insert(0, "id", [f"case{number:03}" for number in range(cases)])
    return table


def ours(cases=40, **options):
    """The same, in the layout of `extract`."""
    table = foreign(cases, columns=[*OURS, "clinical_gsm"], **options)
    return table.assign(
        patient="",
        side="",
        image=table.id + ".png",
        image_format="PNG",
        compression="lossless",
        image_width=640,
        image_height=480,
        normalization="references",
        px_per_mm=20.0,
        settings="",
        table_version=1,
        error="",
    )


def serial(sure=40, uncertain=30, seed=0):
    """Labeled patients, and unlabeled ones seen at months 0 and 12 whose odd half is worsening."""
    first = foreign(sure + uncertain, shift=3, seed=seed).rename(columns={"id": "patient"})
    first["later_outcome"] = first.label.where(first.index >= sure, "")
    first["label"] = first.label.where(first.index < sure, "")
    second = first[sure:].copy()
    second[["a", "b", "c"]] += np.where(second.index % 2, 1.0, 0.001)[:, None]
    table = pd.concat([first.assign(visit=0), second.assign(visit=12)], ignore_index=True)
    return table.assign(id=table.patient + "_" + table.visit.astype(str))
