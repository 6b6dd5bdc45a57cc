"""The command, run in this process, which spares loading scikit-learn for each test."""

import io

import pandas as pd
from typer.testing import CliRunner

from plaquecp.cli.app import app


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def table_of(result):
    return pd.read_csv(io.StringIO(result.stdout), keep_default_na=False, dtype=str)


def refusal(result):
    """The message of a run that did nothing."""
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr
