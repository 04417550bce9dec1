"""The one thread on which every local model loads and runs, so that sessions share models without locks."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from geobias.errors import ModelError
from geobias.models.local.weights import download_with_progress, own_folder

if TYPE_CHECKING:
    from geobias.models.local.engine import Engine

T = TypeVar("T")

MAX_LOADED = 2
"""Loading one more model frees the least recently used."""
_QUIET_SECONDS, _LONGEST_WAIT_SECONDS, _RETRY_SECONDS = 1.0, 120.0, 0.1

_thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="geobias-local")
_loaded: dict[str, tuple[float, "Engine"]] = {}
_last_used = 0.0


def _written_at(model_id: str) -> float:
    """When a folder's weights were last written, since an adapter trained again must be loaded again."""
    folder = own_folder(model_id)
    return max((file.stat().st_mtime for file in folder.glob("*.safetensors")), default=0) if folder else 0


def is_loaded(model_id: str) -> bool:
    """Whether the model is in memory."""
    return _loaded.get(model_id, (None,))[0] == _written_at(model_id)


def _engine(model_id: str) -> "Engine":
    if not is_loaded(model_id):
        download_with_progress(model_id)
        from geobias.models.local.engine import Engine

        _loaded.pop(model_id, None)
        while len(_loaded) >= MAX_LOADED:
            del _loaded[next(iter(_loaded))]
        _loaded[model_id] = (_written_at(model_id), Engine(model_id))
    _loaded[model_id] = latest = _loaded.pop(model_id)  # The order is that of last use.
    return latest[1]


def _run(model_id: str, work: Callable[["Engine"], T]) -> T:
    global _last_used
    try:
        return work(_engine(model_id))
    except (RuntimeError, MemoryError) as error:
        cause = str(error).partition("\n")[0] or "out of memory"
        raise ModelError(f"{model_id} could not answer ({cause}). A smaller model may.") from None
    finally:
        _last_used = time.monotonic()


def submit(model_id: str, work: Callable[["Engine"], T]) -> Future[T]:
    """Queue work on a model, which is first downloaded and loaded if need be."""
    return _thread.submit(_run, model_id, work)


async def run_in_turn(model_id: str, work: Callable[["Engine"], T]) -> T:
    """As `submit`, but a model that would displace another waits until the loaded ones fall quiet.

    Otherwise a run with more than `MAX_LOADED` models would load one for every request. The wait is
    limited, so that a long run does not shut the others out.
    """
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS

    def attempt() -> T | None:
        full = model_id not in _loaded and len(_loaded) >= MAX_LOADED
        waits = full and time.monotonic() < min(_last_used + _QUIET_SECONDS, deadline)
        return None if waits else _run(model_id, work)

    while (result := await asyncio.wrap_future(_thread.submit(attempt))) is None:
        await asyncio.sleep(_RETRY_SECONDS)
    return result


def warm_up(model_id: str) -> Future[str]:
    """Load a model and run it once, so that the first real answer is quick. Gives the hardware it runs on."""

    def exercise(engine: "Engine") -> str:
        engine.score_options("Which is larger, the Sun or the Moon?", ["Sun", "Moon"])
        return engine.hardware

    return submit(model_id, exercise)


def unload(model_id: str) -> None:
    """Free a model's memory. Asking it again loads it again."""
    _loaded.pop(model_id, None)
