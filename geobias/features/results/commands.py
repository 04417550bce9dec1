"""`geobias report` and `compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from geobias.terminal.shell import JsonFlag, app, print_table, say, show, show_json

if TYPE_CHECKING:
    from geobias.features.results.findings import Findings
    from geobias.features.results.sections import Section
    from geobias.store.runs import Run

ContrastOption = Annotated[
    str,
    typer.Option(
        metavar='"A vs B"',
        show_default=False,
        help='One planned contrast, to be tested alone: two models, or "cue=region vs cue=alone".',
    ),
]


def _print_sections(sections: "list[Section]") -> None:
    for section in sections:
        heading = "\n".join(filter(None, [section.title, section.lead]))
        if len(section.table):
            print_table(heading, section.table)
        else:
            show(f"\n{heading}")
        if section.note:
            show(section.note)


def print_report(*runs: "Run") -> None:
    """The runs' verdicts and the counts behind them, on stdout."""
    from geobias.features.results.findings import Findings

    _print_findings(Findings(runs))


def _print_findings(findings: "Findings") -> None:
    from geobias.features.results import explanations, tables
    from geobias.features.results.caveats import run_caveats
    from geobias.features.results.scoreboard import prompt_difference
    from geobias.features.results.sections import sections
    from geobias.features.results.summary import basis, main_finding
    from geobias.runs.archives import archives
    from geobias.studies.paper import CREDIT

    runs, parts = findings.runs, sections(findings)
    show("\n".join(run.title for run in runs))
    show(f"{main_finding(findings)}. {basis(findings)}".strip())
    for archive in findings.archives:
        show(archive.notes)
    for caveat in run_caveats(runs):
        show(caveat)
    if difference := prompt_difference(findings):
        show(difference)
    for label, verdicts in findings.conclusions.groupby("label", sort=False):
        show(f"\n{label}, prompt {verdicts['prompt'].iloc[0]}")
        for row in verdicts.itertuples():
            show("\n    Note: ".join([f"  {row.sentence}", *row.caveats]))
    _print_sections(parts)
    print_table("The gap in points, with 95% intervals", tables.gap_table(findings))
    print_table("The pull toward each shortcut's map, with 95% intervals", tables.pull_table(findings))
    print_table("Accuracy is correct ÷ (correct + partial + wrong).", tables.accuracy_table(findings))
    print_table(CREDIT, tables.published_table(findings))
    print_table("Directions, on each axis", tables.axis_table(findings))
    print_table("How the errors come about", tables.diagnostics_table(findings))
    print_table("Yes or no: 50% yes is no liking for either", tables.yes_no_table(findings))
    print_table("Tokens and cost", tables.usage_table(findings))
    for archive in archives():
        if len(runs) == 1 and runs[0].study == archive.sample_study:
            show(f"\nBeside the published answers: `geobias report {archive.name} --with {runs[0].ref}`.")
    if findings.measured:
        ref = next(iter(findings.measured))
        show(f"\n{explanations.measured_note(findings.measured)} See `geobias mental-map {ref}`.")


@app.command()
def report(
    refs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RUN]...", help="Runs to judge together, by number or name; else the latest."
        ),
    ] = None,
    others: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="RUN", help="Another run to judge together with it. Repeatable."),
    ] = None,
    as_json: JsonFlag = False,
    outputs: Annotated[
        list[Path] | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="Write the report (.html), its table (.csv .tex) or figure (.pdf .svg .png). Repeatable.",
        ),
    ] = None,
    by: Annotated[
        str,
        typer.Option(
            metavar="COLUMN", show_default=False, help='Also report by a column of your own, or "respondent".'
        ),
    ] = "",
    contrast: ContrastOption = "",
) -> None:
    """Print a run's accuracy, and a verdict on each bias."""
    from geobias.features.results.findings import Findings
    from geobias.features.results.report_files import write_report
    from geobias.runs.recordings import find_runs

    named: list[str | None] = [*refs] if refs else [None]
    named += others or []
    findings = Findings(find_runs(named), contrast, by).checked()
    for warning in findings.place_warnings:
        say(warning)
    for path in write_report(findings, outputs or []):
        say(f"Wrote {path}.")
    if as_json:
        show_json(findings.record())
    elif not outputs:
        _print_findings(findings)


@app.command()
def compare(
    first: Annotated[str, typer.Argument(metavar="RUN", help="A run's number or name.")],
    second: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="Without it, the first run's models are compared.")
    ] = None,
    as_json: JsonFlag = False,
    contrast: ContrastOption = "",
) -> None:
    """Compare the models of two runs, pair by pair, on the questions they share."""
    from geobias.features.results import explanations
    from geobias.features.results.findings import Findings
    from geobias.features.results.records import records
    from geobias.features.results.sections import comparison_sections
    from geobias.runs.recordings import find_run

    runs = {run.ref: run for run in (find_run(ref) for ref in (first, second) if ref is not None)}
    findings = Findings(list(runs.values()), contrast)
    table = findings.comparisons()
    if as_json:
        show_json({"comparisons": records(table)})
        return
    show(explanations.COMPARISON)
    _print_sections(comparison_sections(findings, table))
