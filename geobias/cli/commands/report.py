"""`geobias report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from geobias.cli.shell import JsonFlag, RunArgument, app, say, show, show_json, show_table
from geobias.errors import FileError

if TYPE_CHECKING:
    from geobias.store.runs import Run


def print_table(heading: str, table: Any) -> None:
    """A data frame of text under a heading, unless it is empty."""
    if len(table):
        show(f"\n{heading}")
        show_table(list(table.columns), table.itertuples(index=False))


def print_report(*runs: "Run") -> None:
    """The runs' verdicts and the counts behind them, on stdout."""
    from geobias.analysis import explanations, tables
    from geobias.analysis.findings import Findings
    from geobias.analysis.summary import basis, main_finding
    from geobias.studies.paper import CREDIT

    findings = Findings(runs)
    show("\n".join(run.title for run in runs))
    show(f"{main_finding(findings)}. {basis(findings)}".strip())
    for label, verdicts in findings.effects.groupby("label", sort=False):
        show(f"\n{label}, prompt {verdicts['prompt'].iloc[0]}")
        for row in verdicts.itertuples():
            show("\n    Note: ".join([f"  {row.sentence}", *row.caveats]))
    print_table("Accuracy is correct ÷ (correct + partial + wrong).", tables.accuracy_table(findings))
    print_table(CREDIT, tables.published_table(findings))
    print_table("Directions, on each axis", tables.axis_table(findings))
    print_table("How the errors come about", tables.diagnostics_table(findings))
    print_table("Tokens and cost", tables.usage_table(findings))
    if findings.measured:
        ref = next(iter(findings.measured))
        show(f"\n{explanations.measured_note(findings.measured)} See `geobias mental-map {ref}`.")


def _write_html(runs: list["Run"], path: Path) -> None:
    from geobias.analysis.findings import Findings
    from geobias.figures.html_report import html_report
    from geobias.tabular.writing import replacing

    if path.suffix.lower() not in (".html", ".htm"):
        raise FileError(
            f"A report is an HTML file: end its name in .html. For {path.name}, see `geobias export`."
        )
    with replacing(path) as scratch:
        scratch.write_text(html_report(Findings(runs)), encoding="utf-8")
    say(f"Wrote {path}.")


@app.command()
def report(
    ref: RunArgument = None,
    others: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="RUN", help="Another run to judge together with it. Repeatable."),
    ] = None,
    as_json: JsonFlag = False,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE.html", help="Write a one-file HTML report.")
    ] = None,
) -> None:
    """Print a run's accuracy, and a verdict on each bias."""
    from geobias.analysis.findings import Findings
    from geobias.runs.recordings import find_run

    runs = list({run.ref: run for run in map(find_run, [ref, *(others or [])])}.values())
    if output:
        _write_html(runs, output)
    if as_json:
        show_json(Findings(runs).record())
    elif not output:
        print_report(*runs)
