from itertools import count

import pytest

from plaquecp.cohort.reading import read_cohort
from plaquecp.cohort.request import Request


@pytest.fixture
def save(tmp_path):
    """Write a DataFrame as a CSV file."""
    numbers = count()

    def save(table, name=None):
        path = tmp_path / (name or f"table{next(numbers)}.csv")
        table.to_csv(path, index=False)
        return path

    return save


@pytest.fixture
def read(save):
    """The cohort of a DataFrame, with its label sheet as another."""

    def read(table, labels=None, **request):
        sheet = None if labels is None else save(labels, "labels.csv")
        return read_cohort(save(table), Request(labels=sheet, **request))

    return read
