"""See where language models get geography wrong the way people do.

The names in `__all__` are the library's public interface; see docs/python.md. They load on first use, so
that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from geobias.errors import GeobiasError, IncompleteRunError

if TYPE_CHECKING:
    from geobias.api import (
        answers,
        ask,
        compare,
        design,
        export,
        import_answers,
        list_runs,
        mental_map,
        mitigate,
        report,
        resume,
        run,
        truth,
    )

__all__ = [
    "GeobiasError",
    "IncompleteRunError",
    "answers",
    "ask",
    "compare",
    "design",
    "export",
    "import_answers",
    "list_runs",
    "mental_map",
    "mitigate",
    "report",
    "resume",
    "run",
    "truth",
]


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(import_module("geobias.api"), name)
    raise AttributeError(f"module 'geobias' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
