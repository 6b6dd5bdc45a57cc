"""Simulated studies whose patients give several cases, and the errors made on fresh patients."""

import numpy as np

FEATURES = 20
SHIFT = np.r_[np.full(5, 0.7), np.zeros(FEATURES - 5)]


def paired_sides(rng, patients):
    """Each patient has a symptomatic and a silent side, which resemble each other."""
    patient = np.arange(patients).repeat(2)
    y = np.arange(2 * patients) % 2
    return _rows(rng, patient, y, own=0.7), y, patient


def repeat_visits(rng, patients):
    """One asymptomatic patient in five looks symptomatic, and is therefore scanned six times."""
    y = np.arange(patients) % 2
    worrying = (y == 0) & (rng.random(patients) < 0.2)
    patient = np.arange(patients).repeat(np.where(worrying, 6, 1))
    return _rows(rng, patient, (y + worrying)[patient], own=0.2), y[patient], patient


def one_to_eight_plaques(rng, patients):
    """A patient's plaques mostly share a label, and the more there are, the worse they look."""
    counts = rng.integers(1, 9, patients)
    patient = np.arange(patients).repeat(counts)
    y = (patient + (rng.random(len(patient)) < 0.1)) % 2
    return _rows(rng, patient, y + counts[patient] / 8, own=0.4), y, patient


DESIGNS = [paired_sides, repeat_visits, one_to_eight_plaques]


def _rows(rng, patient, severity, own):
    """Unit variance, of which `own` squared is the case's and the rest its patient's."""
    shared = rng.normal(size=(patient.max() + 1, FEATURES))[patient]
    noise = rng.normal(size=shared.shape)
    return np.sqrt(1 - own**2) * shared + own * noise + severity[:, None] * SHIFT


def error_rates(model, design, patients, studies, new, level):
    """Error and its standard error: each over patients and over cases (rows), by class.

    The studies are independent and the cases within one are not, so the studies give the spread.
    """
    rng = np.random.default_rng(0)
    missed, tested = np.zeros((2, studies, 2, 2))
    for study in range(studies):
        model.fit(*design(rng, patients))
        X, y, patient = design(rng, new)
        wrong = model.predict_p(X)[np.arange(len(y)), y] <= level
        for label in (0, 1):
            own = patient[y == label]
            weights = np.array([1 / np.bincount(own)[own], np.ones(len(own))])
            missed[study, :, label] = weights @ wrong[y == label]
            tested[study, :, label] = weights.sum(axis=1)
    rates = missed.sum(axis=0) / tested.sum(axis=0)
    return rates, np.sqrt(((missed - rates * tested) ** 2).sum(axis=0)) / tested.sum(axis=0)
