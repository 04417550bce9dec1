"""`geobias compare`."""

from typing import Annotated

import typer

from geobias.cli.commands.report import print_table
from geobias.cli.shell import JsonFlag, app, show, show_json


@app.command()
def compare(
    first: Annotated[str, typer.Argument(metavar="RUN", help="A run's number or name.")],
    second: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="Without it, the first run's models are compared.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare the models of two runs, pair by pair, on the questions they share."""
    from geobias.analysis import explanations
    from geobias.analysis.findings import Findings, records
    from geobias.analysis.tables import comparison_table
    from geobias.runs.recordings import find_run

    runs = {run.ref: run for run in (find_run(ref) for ref in (first, second) if ref is not None)}
    table = Findings(list(runs.values())).comparisons()
    if as_json:
        show_json({"comparisons": records(table)})
        return
    show(explanations.COMPARISON)
    for (one, other), rows in table.groupby(["first_label", "second_label"], sort=False):
        print_table(f"First: {one}\nSecond: {other}", comparison_table(rows))
