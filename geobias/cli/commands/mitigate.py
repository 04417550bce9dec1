"""`geobias mitigate`."""

import json
from typing import Annotated

import typer

from geobias.cli.shell import JsonFlag, RunArgument, app, show, show_json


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
    from geobias.analysis.prompt_trials import changes_table, prompt_trials
    from geobias.analysis.remedies import remedy_table
    from geobias.cli.commands.report import print_table
    from geobias.runs.recordings import find_run

    run = find_run(ref)
    found = prompt_trials(run, baseline)
    if as_json:
        show_json({"changes": json.loads(changes_table(found).to_json(orient="records"))})
        return
    show(f"{run.title}\nEach cell: baseline → prompt, the change in points (95% interval).")
    for trials in found:
        heading = f"{trials.label}, against the prompt {short_prompt(trials.baseline)}"
        lines = remedy_table(trials.remedies)
        if lines.empty:
            show(f"\n{heading}: no trap or control has a scored answer under both prompts.")
        print_table(heading, lines)
