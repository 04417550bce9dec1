"""What the runner's benchmarks share: a study, a provider in a process of its own, and a measured process."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from geobias.paths import APP_ROOT
from geobias.studies.catalog import load_study
from geobias.studies.study import Item, Study

MODEL = "gpt-4o-mini"
# Without bytecode, a checkout would be compiled at every launch, as no installed copy is.
_NOT_INHERITED = ("GEOBIAS_", "OPENAI_", "PYTHONDONTWRITEBYTECODE")


def _copy(item: Item, number: int) -> Item:
    places = tuple(replace(place, lat=place.lat + number / 1000) for place in item.question.places)
    return replace(item, question=replace(item.question, places=places), pair=f"{item.pair}.{number}")


def study_of(questions: int) -> Study:
    """The hierarchical study, grown to any size. Copies lie a little north, or they would be merged."""
    study = load_study("hierarchical")
    size = len(study.items)
    return replace(study, items=tuple(_copy(study.items[at % size], at // size) for at in range(questions)))


def own_environment() -> dict[str, str]:
    """This process's environment, less the user's database, keys and endpoints."""
    return {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}


@contextmanager
def provider(latency: float) -> Iterator[dict[str, str]]:
    """The environment of a process that is to ask a loopback provider. `latency` is in seconds."""
    command = [sys.executable, "-m", "tests.support.provider", str(latency)]
    with subprocess.Popen(command, cwd=APP_ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            url = server.stdout.readline().strip()
            yield own_environment() | {
                "OPENAI_BASE_URL": f"{url}/v1",
                "OPENAI_API_KEY": "loopback-key",
                "NO_PROXY": "127.0.0.1",
            }
        finally:
            server.kill()


@dataclass(frozen=True)
class Measured:
    """A whole process, from launch to exit."""

    seconds: float
    cpu_seconds: float
    peak_mb: float


def measure(command: Sequence[object], env: dict[str, str], folder: Path) -> Measured:
    """Run a command to its end, which must be a success. Needs Linux or macOS."""
    launch = [
        sys.executable,
        "-P",
        str(Path(__file__).resolve().with_name("measured.py")),
        *map(str, command),
    ]
    done = subprocess.run(launch, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-3000:]}")
    return Measured(*map(float, done.stdout.split()))
