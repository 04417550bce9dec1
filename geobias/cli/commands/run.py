"""`geobias run`, `resume` and `runs`."""

from typing import TYPE_CHECKING, Annotated

import typer

from geobias.feature import offered
from geobias.terminal import running
from geobias.terminal.running import carry_out, exit_unless_complete
from geobias.terminal.shell import JsonFlag, RunArgument, app, say, show, show_json, show_table

if TYPE_CHECKING:
    from geobias.store.runs import Run

StudyArgument = Annotated[
    str, typer.Argument(metavar="STUDY", help="A built-in study, such as paper, or a file.")
]


@app.command()
def run(
    study: StudyArgument,
    models: running.ModelsOption = None,
    repeats: running.RepeatsOption = 10,
    prompts: running.PromptsOption = None,
    concurrency: running.ConcurrencyOption = None,
    max_cost: running.MaxCostOption = None,
    batch: Annotated[bool, typer.Option("--batch", help="Send it through the provider's batch API.")] = False,
    rpm: running.RpmOption = None,
    timeout: running.TimeoutOption = None,
    temperature: running.TemperatureOption = None,
    reasoning: running.ReasoningOption = None,
    max_tokens: running.MaxTokensOption = None,
    seed: running.SeedOption = None,
    name: running.NameOption = "",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the size and estimate, and stop.")
    ] = False,
) -> None:
    """Put a study's questions to models."""
    running.collect_garbage_rarely()
    running.spare_memory()
    from geobias.models.base import Settings
    from geobias.models.local.weights import download_models
    from geobias.models.registry import default_model
    from geobias.runs.cost import estimate
    from geobias.runs.plan import RunOptions, check_run, plan_run
    from geobias.store.database import open_database
    from geobias.studies.catalog import load_study
    from geobias.words.power import power_sentence

    settings = Settings(temperature, reasoning, max_tokens, seed)
    options = RunOptions(concurrency, max_cost, rpm, batch).but(timeout=timeout)
    loaded = load_study(study)
    models, prompts = check_run(loaded, models or [default_model()], prompts, repeats, settings, options)
    tell = show if dry_run else say
    tell(
        f"Asking {', '.join(models)}: {estimate(loaded, models, prompts, repeats, settings, batch).sentence}"
    )
    if power := power_sentence(loaded, repeats, len(models) * len(prompts)):
        tell(power)
    if not dry_run:
        db = open_database()
        download_models(models)
        planned = plan_run(db, loaded, models, prompts, repeats, settings, options, name=name)
        del loaded  # The runner reads the questions back a page at a time.
        finish(planned)


@app.command()
def resume(
    run: RunArgument = None,
    concurrency: running.ConcurrencyOption = None,
    max_cost: running.MaxCostOption = None,
    batch: Annotated[
        bool | None, typer.Option("--batch/--no-batch", help="Send what is left in batches, or directly.")
    ] = None,
    rpm: running.RpmOption = None,
    timeout: running.TimeoutOption = None,
    abandon: Annotated[
        bool, typer.Option("--abandon-batches", help="Give up the open batches, and pay for them again.")
    ] = False,
) -> None:
    """Ask what a run has missing or failed, and collect its batches. Options not given stay as they were."""
    running.collect_garbage_rarely()
    running.spare_memory()
    from geobias.models.local.weights import download_models
    from geobias.runs.plan import change_options
    from geobias.runs.recordings import find_run
    from geobias.store.batches import abandon_batches
    from geobias.store.runs import run_conditions

    changes = {
        "concurrency": concurrency,
        "max_cost": max_cost,
        "batch": batch,
        "rpm": rpm,
        "timeout": timeout,
    }
    found = change_options(find_run(run), **changes)
    if abandon:
        abandon_batches(found)
    say(f"Resuming run {found.ref} ({found.name or found.study}).")
    download_models([condition.model for condition in run_conditions(found).values()])
    finish(found)


@app.command()
def runs(as_json: JsonFlag = False) -> None:
    """List the runs, the latest first."""
    from geobias.runs.cost import dollars
    from geobias.runs.listing import run_record
    from geobias.store.database import open_database
    from geobias.store.runs import list_runs

    records = [run_record(run) for run in list_runs(open_database())]
    if as_json:
        show_json(records)
    elif not records:
        say("There are no runs yet. Make one with `geobias run paper`.")
    else:
        rows = [
            (r["run"], r["created_at"][:16].replace("T", " "), r["name"] or "-", r["study"], r["state"],
             f"{r['done']}/{r['total']}", r["failed"], dollars(r["cost_usd"]), ", ".join(r["models"]))
            for r in records
        ]  # fmt: skip
        show_table(
            ["run", "started (UTC)", "name", "study", "state", "answers", "failed", "cost", "models"], rows
        )


def finish(run: "Run") -> None:
    """Carry out a run, print its report, and exit non-zero if it is incomplete."""
    progress = carry_out(run)
    if progress.done:
        for print_report in offered("run_report"):
            print_report(run)
    exit_unless_complete(run, progress)
