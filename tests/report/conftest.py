import pytest

from tests.cli.invoke import invoke


@pytest.fixture(scope="package")
def sample_table(samples, tmp_path_factory):
    path = tmp_path_factory.mktemp("reports") / "features.csv"
    assert invoke("extract", samples, "-o", path, "-j", 1).exit_code == 0
    return path


@pytest.fixture(scope="package")
def sample_model(sample_table):
    path = sample_table.with_name("model")
    assert invoke("train", sample_table, "-o", path).exit_code == 0
    return path


@pytest.fixture
def save(tmp_path):
    def save(table, name="table.csv"):
        table.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save
