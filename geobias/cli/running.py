"""What `ask`, `run` and `resume` share: their options, the progress bar, and the exit status."""

import atexit
import gc
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from geobias.cli.shell import say
from geobias.errors import StoreError

if TYPE_CHECKING:
    from geobias.runs.progress import Progress
    from geobias.store.runs import Run

INCOMPLETE, INTERRUPTED = 3, 130
"""Exit statuses. Bad input gives 1, or 2 for a command line that cannot be parsed."""
_LOG_SECONDS = 10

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
NameOption = Annotated[str, typer.Option("--name", metavar="NAME", help="A name to find the run by.")]


def collect_garbage_rarely() -> None:
    """Call before the heavy imports. Scanning their objects, on loading and at exit, costs about a second."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _status(progress: "Progress") -> str:
    from geobias.runs.cost import dollars

    cost = f"{dollars(progress.cost_usd)} so far" if progress.cost_usd else ""
    return ", ".join(filter(None, (progress.counts, cost, progress.time_left)))


@contextmanager
def _bar() -> Iterator[Callable[["Progress"], None]]:
    from rich.console import Console, Group
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.text import Text

    with Live(console=Console(stderr=True), transient=True, refresh_per_second=5) as live:

        def draw(progress: "Progress") -> None:
            lines = (_status(progress), *progress.waits, *progress.problems)
            live.update(Group(ProgressBar(1, progress.share, width=40), Text("\n" + "\n".join(lines))))

        yield draw


@contextmanager
def _log() -> Iterator[Callable[["Progress"], None]]:
    """Without a terminal: a line every few seconds, and one at once for the first wait."""
    last, has_waited = time.monotonic(), False

    def write(progress: "Progress") -> None:
        nonlocal last, has_waited
        if (progress.waits and not has_waited) or (time.monotonic() - last >= _LOG_SECONDS):
            say(" ".join([f"{_status(progress)}.", *progress.waits, *progress.problems]))
            last, has_waited = time.monotonic(), has_waited or bool(progress.waits)

    yield write


@contextmanager
def _stopped_by_signals() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM stops the run in good order; a second ends the process at once."""
    stop = threading.Event()

    def interrupt(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    before = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def download_models(models: list[str]) -> None:
    """Fetch the local models among these that are not here yet, saying their size first."""
    from geobias.models.local.weights import PREFIX, download_aloud

    for model in dict.fromkeys(models):
        if model.startswith(PREFIX):
            download_aloud(model.removeprefix(PREFIX))


def carry_out(run: "Run") -> "Progress":
    """Execute a run with its progress on stderr, and say how it went. Then call `exit_unless_complete`."""
    from geobias.runs.runner import execute
    from geobias.store.locks import RunBusyError

    try:
        with _stopped_by_signals() as stop, _bar() if sys.stderr.isatty() else _log() as on_progress:
            progress = execute(run, on_progress=on_progress, stop=stop)
    except RunBusyError:
        raise
    except StoreError as error:
        raise StoreError(f"{error} `geobias resume {run.ref}` goes on from what is stored.") from None
    say(f"Run {run.ref}: {progress.counts}; {progress.spending}.")
    if progress.cut_off:
        say(progress.cut_off_warning)
    if stop.is_set() and not progress.complete:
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


def finish(run: "Run") -> None:
    """Carry out a run, print its report, and exit non-zero if it is incomplete."""
    progress = carry_out(run)
    if progress.done:
        from geobias.cli.commands.report import print_report

        print_report(run)
    exit_unless_complete(run, progress)
