"""An archive's slowest tables, kept in the cache folder once they have been worked out."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import geobias
from geobias.errors import FileError
from geobias.paths import ASSETS
from geobias.store.runs import Run
from geobias.tabular.writing import replacing

if TYPE_CHECKING:
    from geobias.features.results.findings import Findings

Table = Callable[["Findings"], pd.DataFrame]


@cache
def _fingerprint() -> str:
    """Changes with any file of the code or the geodata, so that no table outlives the method that made it."""
    files = sorted([*Path(geobias.__file__).parent.rglob("*.py"), *ASSETS.rglob("*.parquet")])
    stamps = [(str(file), (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]


def _path(run: Run, table: str) -> Path:
    """Beside the unpacked runs, and named after them."""
    return Path(str(run.db.url.database)).with_suffix(f".{_fingerprint()}.{run.ref}.{table}.parquet")


def _read(path: Path) -> pd.DataFrame:
    table = pq.ParquetFile(path).read()
    lists = [field.name for field in table.schema if pa.types.is_list(field.type)]  # Not as arrays.
    return table.to_pandas().assign(**{name: table[name].to_pylist() for name in lists})


def kept_for_archives(work_out: Table) -> Table:
    """For a table of `Findings` that holds text, numbers or lists. Any other runs' are worked out afresh."""

    @wraps(work_out)
    def table(findings: "Findings") -> pd.DataFrame:
        if findings.by or [run.origin for run in findings.runs] != ["archive"]:
            return work_out(findings)
        path = _path(findings.runs[0], work_out.__name__)
        with suppress(OSError, ValueError):  # Not there yet, or damaged.
            return _read(path)
        found = work_out(findings)
        with suppress(FileError), replacing(path) as scratch:
            found.to_parquet(scratch)
        return found

    return table
