"""What `ask`, `run` and `resume` share: their options, stopping on a signal, and the exit status."""

import atexit
import gc
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from geobias.errors import StoreError
from geobias.terminal.shell import say

if TYPE_CHECKING:
    from geobias.runs.background import Job
    from geobias.runs.progress import Progress
    from geobias.runs.spec import RunSpec
    from geobias.store.runs import Run

INCOMPLETE, INTERRUPTED = 3, 130
"""Exit statuses. Bad input gives 1, or 2 for a command line that cannot be parsed."""

ModelsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="openai:ID, anthropic:ID, gemini:ID, openrouter:ID, ollama:ID, compat:ID@URL, hf:REPO or "
        "sim:NAME. May be repeated. By default a provider whose key is set, or else a small local model.",
    ),
]
RepeatsOption = Annotated[int, typer.Option("--repeats", "-n", metavar="N", help="Answers to each question.")]
PromptsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--prompt", metavar="P", help="choice, paper, a mitigation, or template:TEXT. May be repeated."
    ),
]
TemperatureOption = Annotated[float | None, typer.Option(metavar="T", help="From 0 to 2.")]
ReasoningOption = Annotated[
    str | None, typer.Option(metavar="LEVEL", help="none, minimal, low, medium, high, xhigh or max.")
]
MaxTokensOption = Annotated[
    int | None, typer.Option(metavar="N", help="A cap on each reply, reasoning included.")
]
SeedOption = Annotated[int | None, typer.Option(metavar="S", help="Each repeat gets its own seed from this.")]


def _levels(flag: str, metavar: str, text: str, kind: type = str) -> Any:
    """An option whose values are crossed. "default" is a value too."""

    def parse(value: str) -> Any:
        try:
            return value if value == "default" else kind(value)
        except ValueError:
            raise typer.BadParameter(f"{value!r} is not a {'whole ' * (kind is int)}number.") from None

    return typer.Option(flag, metavar=metavar, parser=parse, help=f"{text} Repeat it to cross several.")


Levels = list[str] | None
TemperaturesOption = Annotated[Levels, _levels("--temperature", "T", "From 0 to 2, or default.", float)]
ReasoningsOption = Annotated[
    Levels, _levels("--reasoning", "LEVEL", "none, minimal, low, medium, high, xhigh, max or default.")
]
TokenCapsOption = Annotated[
    Levels, _levels("--max-tokens", "N", "A cap on each reply, reasoning included.", int)
]
SeedsOption = Annotated[Levels, _levels("--seed", "S", "Each repeat gets its own seed from this.", int)]
SystemsOption = Annotated[Levels, _levels("--system", "TEXT", 'A system prompt; "" is none.')]
WordingsOption = Annotated[Levels, _levels("--wording", "W", "1 to 5, all, or a file of your own.")]
LanguagesOption = Annotated[Levels, _levels("--language", "L", "en, es, de, fr, pt, tr, zh or all.")]
CuesOption = Annotated[
    Levels, _levels("--cue", "CUE", "region names each city with its state or country, and alone without.")
]
LogprobsOption = Annotated[
    bool, typer.Option("--logprobs", help="Ask once per order for the options' probabilities; draw repeats.")
]
ConcurrencyOption = Annotated[
    int | None, typer.Option(metavar="N", help="Requests in flight for each model; 8 for a hosted one.")
]
MaxCostOption = Annotated[
    float | None, typer.Option(metavar="USD", help="Stop, resumably, at this total cost.")
]
RpmOption = Annotated[
    float | None, typer.Option(metavar="N", help="Most requests a minute to each provider.")
]
TimeoutOption = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="How long to wait for a hosted model's reply; 300.")
]
LabelsOption = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="MODEL=LABEL", help="A short name for tables. May be repeated."),
]
BatchChangeOption = Annotated[
    bool | None, typer.Option("--batch/--no-batch", help="Send what is left in batches, or directly.")
]
DryRunFlag = Annotated[bool, typer.Option("--dry-run", help="Print the size and estimate, and stop.")]
NameOption = Annotated[str, typer.Option("--name", metavar="NAME", help="A name to find the run by.")]


def introduce(spec: "RunSpec", tell: Callable[[str], None] = say) -> None:
    """Say what a run will ask, and what it is likely to cost."""
    from geobias.questions.languages import TRANSLATION_NOTE

    tell(spec.sentence)
    if any("language" in variant.stated() for variant in spec.variants):
        say(TRANSLATION_NOTE)


def spare_time_and_memory() -> None:
    """Call before the heavy imports of a command that asks models."""
    atexit.register(gc.freeze)  # Scanning the libraries' objects at exit is slow.
    # Arrow's own allocator keeps some 30 MB that a run never uses again.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


@contextmanager
def _stopped_by_signals(job: "Job") -> Iterator[None]:
    """The first Ctrl-C or SIGTERM stops the run in good order; a second ends the process at once."""

    def interrupt(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        job.stop()

    before = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def follow(job: "Job", meanwhile: Callable[[], None] | None = None) -> "Progress":
    """Wait for a run with its progress on stderr, and say how it went. Then call `exit_unless_complete`.

    `meanwhile` is called once, when answers have begun to come and the processor is mostly waiting for them.
    """
    from geobias.runs.meter import progress_meter
    from geobias.store.locks import RunBusyError

    run, waiting = job.run, [meanwhile] if meanwhile else []

    def watch(now: "Progress", draw: Callable[["Progress"], None]) -> None:
        draw(now)
        if waiting and now.done and not job.was_stopped:
            waiting.pop()()

    try:
        with _stopped_by_signals(job), progress_meter() as draw:
            progress = job.result(lambda now: watch(now, draw))
    except RunBusyError:
        raise
    except StoreError as error:
        raise StoreError(f"{error} `geobias resume {run.ref}` goes on from what is stored.") from None
    say(f"Run {run.ref}: {progress.counts}; {progress.spending}.")
    if progress.cut_off:
        say(progress.cut_off_warning)
    if job.was_stopped and not progress.complete:
        say(f"Stopped. `geobias resume {run.ref}` goes on from here.")
        raise typer.Exit(INTERRUPTED)
    return progress


def exit_unless_complete(run: "Run", progress: "Progress") -> None:
    """Say why a run is incomplete, as the last thing on screen, and exit non-zero."""
    if progress.complete:
        return
    for problem in progress.problems:
        say(problem)
    if progress.in_batches:
        say(f"Batches take up to 24 hours. `geobias resume {run.ref}` collects those that have ended.")
    else:
        say(f"Run {run.ref} is incomplete. `geobias resume {run.ref}` asks only what is missing or failed.")
    raise typer.Exit(INCOMPLETE)
