"""Simulated studies with follow-up."""

import numpy as np
import pandas as pd


def followed(size=200, seed=0, effect=0.9, features=6, link=0.0, hazard=0.008):
    """A table in which x0 raises the hazard and x1 lengthens follow-up, and its true risks."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(size, features))
    hazards = hazard * np.exp(effect * X[:, 0])
    event = random.exponential(1 / hazards)
    last_contact = 40 * np.exp(link * X[:, 1] + random.normal(scale=0.4, size=size))
    table = pd.DataFrame(X).add_prefix("x")
    table.insert(0, "id", [f"s{seed}-{number}" for number in range(size)])
    table["label"] = np.where(event <= last_contact, "stroke", "none")
    table["follow_up_months"] = np.minimum(event, last_contact).round(2)
    return table, -np.expm1(-36 * hazards)
