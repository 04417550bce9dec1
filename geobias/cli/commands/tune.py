"""`geobias training-data` and `tune`."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from geobias.cli import running
from geobias.cli.shell import app, say, show

if TYPE_CHECKING:
    from geobias.studies.study import Study
    from geobias.tuning.record import Recipe, Record

OutputOption = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write to.")]
SeedOption = Annotated[int, typer.Option(metavar="S", help="The same seed gives the same result.")]


@app.command("training-data")
def training_data(
    regions: Annotated[
        list[str],
        typer.Option("--region", metavar="R", help="A country, state or continent. May be repeated."),
    ],
    output: OutputOption,
    cities: Annotated[int, typer.Option(metavar="N", help="How many cities to train on.")] = 40,
    examples: Annotated[int | None, typer.Option(metavar="N", help="By default 150 for each city.")] = None,
    seed: SeedOption = 0,
) -> None:
    """Write train.jsonl for fine-tuning, and test.csv, a study kept apart from it."""
    from geobias.tuning import data

    made = data.training_data(regions, cities, seed, examples)
    made.write(output.expanduser())
    show("\n".join([f"Wrote to {output}.", *made.summary]))


def _train(data: Path, output: Path, recipe: "Recipe") -> "Record":
    from statistics import fmean

    from tqdm import tqdm

    from geobias.tuning.training import train

    bars: list[tqdm] = []

    def draw(record: "Record") -> None:
        done = len(record.losses)
        if not bars:
            start = f"Resuming from step {done:,}" if done else f"Training {recipe.model}"
            say(f"{start}: {record.examples:,} examples, {record.steps:,} steps ({record.hardware}).")
            interval = 0.2 if sys.stderr.isatty() else 20
            bars.append(
                tqdm(total=record.steps, initial=done, unit="step", mininterval=interval, maxinterval=60)
            )
        if done:
            bars[0].set_postfix(loss=f"{fmean(record.losses[-20:]):.2f}", refresh=False)
            bars[0].update(done - bars[0].n)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return train(data, output, recipe, draw)
    except KeyboardInterrupt:
        say("\nStopped. The same command goes on from here.")
        raise typer.Exit(running.INTERRUPTED) from None
    finally:
        for bar in bars:
            bar.close()


def _measure(test: "Study", output: Path, record: "Record", repeats: int) -> None:
    from geobias.cli.commands.report import print_table
    from geobias.store.database import open_database
    from geobias.store.queries import outcomes
    from geobias.tuning.before_after import before_after, before_after_table, plan_measure, tuning_headline

    runs = plan_measure(open_database(), test, output, record, repeats)
    for run, when in zip(runs, ("before", "after"), strict=True):
        say(f"Measuring {when}: {len(test.items):,} questions, {repeats} times each.")
        running.exit_unless_complete(run, running.carry_out(run))
    if len(changes := before_after(*map(outcomes, runs))):
        print_table(f"{tuning_headline(changes)}.", before_after_table(changes))
    show(f"\nRun {runs[0].ref} is before and run {runs[1].ref} after. The Mitigate page charts them.")


@app.command()
def tune(
    data: Annotated[Path, typer.Argument(metavar="DIR", help="A folder from `geobias training-data`.")],
    output: OutputOption,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", metavar="hf:MODEL", help="By default SmolLM2-135M-Instruct."),
    ] = None,
    epochs: Annotated[float | None, typer.Option(metavar="N", help="Passes over the examples; 2.")] = None,
    steps: Annotated[int | None, typer.Option(metavar="N", help="Train so many steps instead.")] = None,
    batch_size: Annotated[int | None, typer.Option(metavar="N", help="Examples in a step; 16.")] = None,
    learning_rate: Annotated[float | None, typer.Option(metavar="R", help="At its peak; 0.0005.")] = None,
    rank: Annotated[int | None, typer.Option(metavar="N", help="The adapter's rank; 16.")] = None,
    seed: SeedOption = 0,
    repeats: Annotated[
        int,
        typer.Option("--repeats", "-n", metavar="N", min=1, max=1000, help="Answers to each test question."),
    ] = 12,
    measure: Annotated[bool, typer.Option(help="Put test.csv to the model before and after.")] = True,
) -> None:
    """Train a LoRA adapter, and measure before against after. Run it again to resume."""
    from geobias.store.database import open_database
    from geobias.studies.files import read_study
    from geobias.tuning.data import TEST_FILE
    from geobias.tuning.record import Recipe

    stated = {"model": model, "epochs": epochs, "steps": steps, "batch_size": batch_size,
              "learning_rate": learning_rate, "rank": rank, "seed": seed}  # fmt: skip
    recipe = Recipe.stated(stated)
    data, output = data.expanduser(), output.expanduser()
    test = read_study(data / TEST_FILE) if measure and (data / TEST_FILE).exists() else None
    if test:
        open_database()  # Better to fail now than after the training.
    record = _train(data, output, recipe)
    show("\n".join([f"The tuned model is hf:{output}", *record.summary]))
    if test:
        _measure(test, output, record, repeats)
    elif measure:
        say(f"{data} has no {TEST_FILE}, so before and after were not measured.")
