"""`geobias report`."""

from typing import TYPE_CHECKING, Any

from geobias.cli.shell import JsonFlag, RunArgument, app, show, show_json, show_table

if TYPE_CHECKING:
    from geobias.store.runs import Run


def print_table(heading: str, table: Any) -> None:
    """A data frame of text under a heading, unless it is empty."""
    if len(table):
        show(f"\n{heading}")
        show_table(list(table.columns), table.itertuples(index=False))


def print_report(run: "Run") -> None:
    """A run's verdicts and the counts behind them, on stdout."""
    from geobias.analysis import tables
    from geobias.analysis.findings import Findings
    from geobias.studies.paper import CREDIT

    findings = Findings([run])
    show(run.title)
    if findings.outcomes.empty:
        show("It has no answers yet.")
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
        show(
            f"\n{findings.measured:,} answers are distances or positions, which are not right or wrong. "
            f"See `geobias mental-map {run.ref}`."
        )


@app.command()
def report(ref: RunArgument = None, as_json: JsonFlag = False) -> None:
    """Print a run's accuracy, and a verdict on each bias."""
    from geobias.analysis.findings import Findings
    from geobias.runs.recordings import find_run

    run = find_run(ref)
    if as_json:
        show_json(Findings([run]).record())
    else:
        print_report(run)
