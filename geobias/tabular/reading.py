"""Reading a file row by row, within the size limits, and reporting all its bad rows at once."""

import csv
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from geobias.errors import FileError, GeobiasError
from geobias.tabular.cells import Cells
from geobias.tabular.formats import (
    READERS,
    TEXT_READERS,
    WHOLE_FILE_READERS,
    Record,
    Row,
    frame_rows,
    open_text,
    record_rows,
)

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | Iterable[Record]"
"""A file's path, a data frame, or rows in memory."""

MAX_ROWS = 2_000_000
MAX_BYTES = 4_000_000_000
MAX_WHOLE_FILE_BYTES = 250_000_000  # For the formats that are read into memory whole.
MAX_CAUSES = 1000
_ROW_RANGES_SHOWN = 200
_NOT_UTF_8 = (
    'it is not UTF-8 text. In Excel, choose Save As and "CSV UTF-8", or give the .xlsx file itself. '
    "In a text editor, save it with the encoding UTF-8."
)

T = TypeVar("T")


class BadRowsError(FileError):
    """Some rows of a file were refused. `causes` maps each reason to its row numbers."""

    def __init__(self, name: str, causes: dict[str, list[int]]) -> None:
        total = sum(map(len, causes.values()))
        self.causes = causes
        self.summary = f"{name} has {total:,} bad row{'s' * (total > 1)}, so none of it was taken."
        if len(causes) >= MAX_CAUSES:
            self.summary += f" Checking stopped after {MAX_CAUSES:,} different problems."
        lines = [f"  {row_list(rows)}: {cause}" for cause, rows in causes.items()]
        super().__init__("\n".join([self.summary, *lines]))


class WholeTableError(FileError):
    """Raised on parsing a row, to refuse the whole table at once. It ends the sentence "Cannot read X: "."""


def row_list(rows: Sequence[int]) -> str:
    """'row 3', or 'rows 3, 4, 8-20'."""
    spans: list[list[int]] = []
    for row in rows:
        if spans and spans[-1][-1] == row - 1:
            spans[-1].append(row)
        else:
            spans.append([row])
    shown = [f"{s[0]}-{s[-1]}" if len(s) > 5 else ", ".join(map(str, s)) for s in spans[:_ROW_RANGES_SHOWN]]
    more = sum(map(len, spans[_ROW_RANGES_SHOWN:]))
    return f"row{'s' * (len(rows) > 1)} {', '.join(shown)}" + (f" and {more:,} more" if more else "")


def file_format(path: Path, suffixes: Iterable[str]) -> str:
    """Which of the suffixes the file's name ends in."""
    suffixes = list(suffixes)
    for suffix in suffixes:
        if path.name.lower().endswith(suffix):
            return suffix
    raise FileError(f"Cannot tell the format of {path.name}. Its name must end in {', '.join(suffixes)}.")


def _is_past_row_limit(path: Path, suffix: str, required: Sequence[str]) -> bool:
    if suffix == ".parquet":
        import pyarrow.parquet as pq

        next(READERS[suffix](path, required), None)  # Refuses a damaged file in the usual words.
        return bool(pq.read_metadata(path).num_rows > MAX_ROWS)
    if suffix not in TEXT_READERS:
        return False  # A sheet ends at row 1,048,576.
    with open_text(path) as file:
        if next(islice(file, MAX_ROWS, None), None) is None:
            return False
    # Replies can span lines, so many lines need not be too many rows.
    return next(islice(READERS[suffix](path, required), MAX_ROWS, None), None) is not None


def _check_size(path: Path, suffix: str, required: Sequence[str]) -> None:
    limit = MAX_WHOLE_FILE_BYTES if suffix in WHOLE_FILE_READERS else MAX_BYTES
    if path.stat().st_size > limit:
        raise FileError(f"it is larger than the limit of {limit / 1e6:,.0f} MB. Split it into several files.")
    if _is_past_row_limit(path, suffix, required):
        raise FileError(f"it has more than the limit of {MAX_ROWS:,} rows. Split it into several files.")


def _file_rows(path: Path, required: Sequence[str], title: str) -> Iterator[Row]:
    if not path.is_file():
        raise FileError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")
    suffix = file_format(path, READERS)
    try:
        _check_size(path, suffix, required)
        yield from READERS[suffix](path, required)
    except UnicodeDecodeError:
        raise FileError(f"Cannot read {title}: {_NOT_UTF_8}") from None
    except (FileError, OSError, csv.Error, EOFError, zlib.error) as error:
        raise FileError(f"Cannot read {title}: {error}") from None


def _memory_rows(table: Any, required: Sequence[str], title: str) -> Iterator[Row]:
    if isinstance(table, Mapping | bytes) or not isinstance(table, Iterable):
        raise FileError(f"Give a file's path, a DataFrame or a list of rows, not {type(table).__name__}.")
    pandas = sys.modules.get("pandas")  # Slow to import, and loaded already if this is a frame.
    rows = (frame_rows if pandas and isinstance(table, pandas.DataFrame) else record_rows)(table, required)
    try:
        if not (too_many := isinstance(table, Sized) and len(table) > MAX_ROWS):
            yield from islice(rows, MAX_ROWS)
        if too_many or next(rows, None):
            raise FileError(f"it has more than the limit of {MAX_ROWS:,} rows. Split it into several parts.")
    except FileError as error:
        raise FileError(f"Cannot read {title}: {error}") from None


def table_name(table: Table) -> str:
    """What messages call a table: its file's name, if it has one."""
    if isinstance(table, str | os.PathLike):
        return Path(table).name
    return "DataFrame" if hasattr(table, "columns") else "table"


def _rows(table: Table, required: Sequence[str], title: str) -> Iterator[Row]:
    if isinstance(table, str | os.PathLike):
        return _file_rows(Path(table).expanduser(), required, title)
    return _memory_rows(table, required, title)


def read_rows(
    table: Table, required: Sequence[str], parse: Callable[[Cells], T], title: str = ""
) -> Iterator[T]:
    """Each row of the table, parsed. Column names are in lower case, and cells are text.

    `parse` refuses a row by raising a `GeobiasError`. Nothing is yielded from the first bad row on, and at
    the end all are raised as one `BadRowsError`: so commit nothing until the last row has been read.
    """
    causes: dict[str, list[int]] = {}
    number, title = 0, title or table_name(table)
    for number, cells in _rows(table, required, title):
        try:
            if isinstance(cells, str):
                raise FileError(cells)
            parsed = parse(cells)
        except WholeTableError as error:
            raise FileError(f"Cannot read {title}: {error}") from None
        except GeobiasError as error:
            causes.setdefault(str(error), []).append(number)
            if len(causes) >= MAX_CAUSES:
                break
        else:
            if not causes:
                yield parsed
    if causes:
        raise BadRowsError(title, causes)
    if not number:
        raise FileError(f"{title} has no rows of data.")
