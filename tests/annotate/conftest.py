import pytest

from tests.annotate import study


@pytest.fixture
def folder(tmp_path):
    """A folder that holds the raw scan a.png."""
    study.write(tmp_path / "study" / "a.png", study.pixels())
    return tmp_path / "study"
