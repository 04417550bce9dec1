"""`geobias mitigate`."""

import json
from typing import Annotated

import typer

from geobias.cli.shell import JsonFlag, RunArgument, app, show, show_json
from geobias.errors import GeobiasError


@app.command()
def mitigate(
    ref: RunArgument = None,
    baseline: Annotated[
        str | None,
        typer.Option(metavar="P", help="The prompt to measure against; by default choice or paper."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Print what each of a run's prompts changes on traps and controls."""
    from geobias.analysis.labels import short_prompt
    from geobias.analysis.remedies import prompt_remedies, remedy_table, respondents, usual_baseline
    from geobias.cli.commands.report import print_table
    from geobias.runs.recordings import find_run
    from geobias.store.queries import outcomes, usage

    run = find_run(ref)
    found, tokens = [], usage(run)
    for label, rows in respondents(outcomes(run)):
        against = baseline or usual_baseline(list(rows["prompt"].unique()))
        who = {"model": rows["model"].iloc[0], "settings": rows["settings"].iloc[0], "baseline": against}
        found.append((label, who, prompt_remedies(rows, tokens, against)))
    if not found:
        raise GeobiasError(
            f"No model in run {run.ref} answered under two prompts. Make such a run with "
            "`geobias run hierarchical --prompt choice --prompt coordinates`."
        )
    if as_json:
        names = {"trial": "prompt", "first": "before", "second": "after", "difference": "change"}
        tables = (table.assign(**who).rename(columns=names) for _, who, table in found)
        show_json({"changes": [row for t in tables for row in json.loads(t.to_json(orient="records"))]})
        return
    show(f"{run.title}\nEach cell: baseline → prompt, the change in points (95% interval).")
    for label, who, table in found:
        heading, lines = f"{label}, against the prompt {short_prompt(who['baseline'])}", remedy_table(table)
        if lines.empty:
            show(f"\n{heading}: no trap or control has a scored answer under both prompts.")
        print_table(heading, lines)
