"""`plaquecp train`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from plaquecp.api.options import with_options
from plaquecp.cli.options import Jobs
from plaquecp.cli.study_options import Table, study_options


@with_options(study_options)
def command(
    table: Table,
    *,
    by_site: Annotated[
        bool, Option("--by-site", help="Give each site of the site column a guarantee of its own.")
    ] = False,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    jobs: Jobs = None,
    **options: Any,
) -> None:
    """Make a model of a labeled table. It holds the training features, but no ids or paths."""
    from plaquecp.api.study import train

    train(table, by_site=by_site, output=output, jobs=jobs, **options)
