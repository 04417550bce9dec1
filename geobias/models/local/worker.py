"""The one thread on which every local model loads and runs, so that sessions share models without locks."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from geobias.errors import ModelError
from geobias.models.local.weights import download_aloud, own_folder

if TYPE_CHECKING:
    from geobias.models.local.engine import Engine

T = TypeVar("T")

_thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="geobias-local")
_loaded: dict[str, tuple[float, "Engine"]] = {}


def _written_at(model_id: str) -> float:
    """An adapter that was trained again in the same folder is another model."""
    folder = own_folder(model_id)
    return max((file.stat().st_mtime for file in folder.glob("*.safetensors")), default=0) if folder else 0


def is_loaded(model_id: str) -> bool:
    """Whether the model is in memory."""
    return _loaded.get(model_id, (None,))[0] == _written_at(model_id)


def _engine(model_id: str) -> "Engine":
    if not is_loaded(model_id):
        download_aloud(model_id)
        from geobias.models.local.engine import Engine

        _loaded.pop(model_id, None)
        _loaded[model_id] = (_written_at(model_id), Engine(model_id))
    return _loaded[model_id][1]


def submit(model_id: str, work: Callable[["Engine"], T]) -> Future[T]:
    """Queue work on a model, which is first downloaded and loaded if need be."""

    def run() -> T:
        try:
            return work(_engine(model_id))
        except (RuntimeError, MemoryError) as error:
            cause = str(error).partition("\n")[0] or "out of memory"
            raise ModelError(f"{model_id} could not answer ({cause}). A smaller model may.") from None

    return _thread.submit(run)


def warm_up(model_id: str) -> Future[str]:
    """Load a model and run it once, so that the first real answer is quick. Gives the hardware it runs on."""

    def exercise(engine: "Engine") -> str:
        engine.weigh("Which is larger? Answer with exactly one of: the Sun; the Moon.", ["Sun", "Moon"])
        return engine.hardware

    return submit(model_id, exercise)


def unload(model_id: str) -> None:
    """Free a model's memory. Asking it again loads it again."""
    _loaded.pop(model_id, None)
