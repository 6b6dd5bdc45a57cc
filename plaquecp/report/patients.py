"""What a result says of patients that its table does not name."""

from plaquecp.cohort.cohort import Cohort
from plaquecp.phrases import counted, listed


def patients_caution(cohort: Cohort) -> str:
    """For the top of a result; empty where every patient is as the table says."""
    sets = []
    if alike := _linked(cohort, "id"):
        sets.append(f"cases that look alike and whose ids begin alike ({listed(alike, 2)})")
    if copies := _linked(cohort, "copy"):
        sets.append(f"near-copies ({listed(copies, 4)})")
    joined = f"each set of {', and of '.join(sets)} counts as one patient"
    if not (unnamed := sum(len(exam.rows) for exam in cohort.exams if not exam.named)):
        return f"Whatever patients they name, {joined}." if sets else ""
    which = f" for {counted(unnamed, 'row')}" if cohort.names_patients else ""
    exception = f", but {joined}" if sets else ""
    return (
        f"No patient is named{which}, so each row was taken for a patient{exception}. If scans of "
        "one patient are left apart, these results are too good: add a patient column."
    )


def patients_methods(cohort: Cohort) -> list[str]:
    """The same for a methods paragraph."""
    sentences = []
    if not cohort.names_patients:
        sentences.append("Patients were not recorded, so each scan was taken to be of another one.")
    elif unnamed := sum(not exam.named for exam in cohort.exams):
        sentences.append(f"For {counted(unnamed, 'case')}, each scan stood for a patient.")
    if _linked(cohort, "id"):
        sentences.append("Similar cases whose identifiers began alike counted as one patient.")
    if copies := _linked(cohort, "copy"):
        sentences.append(
            f"Each set of near-duplicates, {len(copies):,} cases in all, counted as one patient."
        )
    return sentences


def _linked(cohort: Cohort, why: str) -> list[str]:
    """The ids of the cases that were joined for a reason, patient by patient."""
    exams = sorted(cohort.exams, key=lambda exam: exam.patient)
    return [exam.ids[0] for exam in exams if exam.linked_by == why]
