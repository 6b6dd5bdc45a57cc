"""What the terminal says of a model that is made for one site."""

from plaquecp.cohort.cohort import Cohort
from plaquecp.conformal.notes import NEEDED
from plaquecp.evaluation.external import training_part
from plaquecp.models.model import TrainedModel
from plaquecp.models.training import BORROW_FROM
from plaquecp.report.layout import estimate_text


def local_lines(model: TrainedModel, site: str = "this site") -> list[str]:
    """How many patients a site has and needs, and the certainty that it can expect."""
    if model.horizon:
        return [f"Risks now have the scale and the level of {site}. Check them on other patients."]
    training, level = model.training, training_part(model).metrics.levels[0]
    patients = {
        label: len(set(training.patients[training.labels == place]))
        for place, label in enumerate(model.classes)
    }
    if model.method.pooled:
        patients = {"in all": len(set(training.patients))}
    have = ", ".join(f"{count:,} {label}" for label, count in patients.items())
    needs = f"{NEEDED}{'' if model.method.pooled else ' of each class'}"
    lines = [f"Patients of {site}: {have}. Answers at 95% confidence need at least {needs}."]
    if lacking := [f"{NEEDED - n} more {label}" for label, n in patients.items() if n < NEEDED]:
        lines.append(
            f"Label {' and '.join(lacking)}. Until then the guarantee holds, but a class that is "
            "short is never ruled out at 95%."
        )
    if others := training.borrowed:
        lines.append(f"It also learns from {len(set(others.patients)):,} patients of other sites.")
    else:
        lines.append(
            f"It learns from these alone: other sites help from {BORROW_FROM} times as many."
        )
    certain = estimate_text(level.certainty, ".0%").strip()
    return [*lines, f"With each patient held out in turn, {certain} of its cases were certain."]


def site_lines(model: TrainedModel, cohort: Cohort) -> list[str]:
    """What the guarantee means for each site of a newly trained model."""
    sites = sorted(set(cohort.sites[cohort.labeled]) - {""})
    if model.sites is None:
        mixed = (
            f"The guarantee is for this mix of {len(sites)} sites, and not for each of them, so a "
            "batch from one site may get no promise. --by-site gives each its own."
        )
        return [mixed] if len(sites) > 1 and not model.horizon else []
    lines = []
    for site in sites:
        if site in model.site_models:
            lines.append(" ".join(local_lines(model.site_models[site], site)))
        else:
            lines.append(f"{site} has under two patients of a class, so its cases get no promise.")
    return lines
