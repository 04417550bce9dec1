"""Each file format as a stream of numbered rows. A new format is one function, listed in `READERS`."""

import csv
import gzip
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from geobias.errors import FileError
from geobias.tabular.cells import Cells, as_text, column_name, unguard

if TYPE_CHECKING:
    import pandas as pd

Record = Mapping[str, object] | tuple[int, Mapping[str, object]]
"""A row in memory: its values by column name, perhaps after the number that messages give it."""
Row = tuple[int, Cells | str]
"""A row's number, as a spreadsheet shows it, with its cells or with the reason why it has none."""

HEADER_REACH = 100
"""The header may stand this many rows down, under a title."""
MAX_CELL_LENGTH = 10_000_000
_FRAME_PART = 5000
_DELIMITERS = ",;\t|"


def _lacking(headings: Iterable[str], required: Sequence[str]) -> list[str]:
    names = set(map(column_name, headings))
    return [name for name in required if name not in names]


def _no_header(candidates: Iterable[Iterable[str]], required: Sequence[str]) -> FileError:
    lacking = min((_lacking(row, required) for row in candidates), key=len, default=required)
    return FileError(
        f"it has no column named {' or '.join(lacking)}. Its header row needs at least "
        f"{', '.join(required)} (`geobias template` writes examples of studies, places and answers)."
    )


def _distinct_names(header: list[str]) -> list[str]:
    names = [column_name(heading) for heading in header]
    while not names[-1]:
        names.pop()
    if twice := sorted({name for name in names if name and names.count(name) > 1}):
        raise FileError(f"it has more than one column named {', '.join(twice)}. Rename or delete the others.")
    return names


def _grid_rows(grid: Iterator[list[str]], header: list[str], first_number: int) -> Iterator[Row]:
    """The rows under a header."""
    names, number = _distinct_names(list(map(unguard, header))), first_number - 1
    try:
        for number, row in enumerate(grid, first_number):
            joined = "".join(row)
            if not joined.strip() or (row[0] == header[0] and row == header):
                continue
            if len(row) > len(names) and "".join(row[len(names) :]).strip():
                yield number, "It has more cells than the header. Put quotes around text that holds a comma."
            else:
                yield number, dict(zip(names, map(unguard, row) if "'" in joined else row, strict=False))
    except csv.Error as error:
        yield number + 1, f"Its quotation marks do not pair up, so no later row can be read ({error})."


def open_text(path: Path) -> TextIO:
    """Open a UTF-8 text file without translating its line ends."""
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig", newline="")
    return path.open(encoding="utf-8-sig", newline="")


def _delimited(path: Path, required: Sequence[str]) -> Iterator[Row]:
    """The rows of a CSV or TSV file. The header is the first line that splits into the required columns."""
    csv.field_size_limit(MAX_CELL_LENGTH)
    with open_text(path) as file:
        top = list(islice(file, HEADER_REACH))
        splits = [
            (at, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
            for at, line in enumerate(top)
            for delimiter in _DELIMITERS
        ]
        found = next((split for split in splits if not _lacking(split[2], required)), None)
        if found is None:
            raise _no_header((split[2] for split in splits), required)
        at, delimiter, header = found
        padded = f"{delimiter} " in top[at]  # Otherwise a space that begins a reply is part of it.
        grid = csv.reader(
            chain(top[at + 1 :], file), delimiter=delimiter, skipinitialspace=padded, strict=True
        )
        yield from _grid_rows(grid, header, at + 2)


def _workbook(path: Path, required: Sequence[str]) -> Iterator[Row]:
    """The rows of the one sheet in a workbook that has the required columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
    except CalamineError as error:
        raise FileError(f"it is not a workbook that can be opened ({error}).") from None
    tops = [
        (sheet, at, list(map(as_text, row)))
        for sheet in sheets
        if sheet.height
        for at, row in enumerate(islice(sheet.iter_rows(), HEADER_REACH))
    ]
    headers = [top for top in tops if not _lacking(top[2], required)]
    if not headers:
        raise _no_header((top[2] for top in tops), required)
    if len(names := dict.fromkeys(top[0].name for top in headers)) > 1:
        raise FileError(f"the sheets {', '.join(names)} all have such rows. Save each as a file of its own.")
    sheet, at, header = headers[0]
    grid = (list(map(as_text, row)) for row in islice(sheet.iter_rows(), at + 1, None))
    yield from _grid_rows(grid, header, at + 2)


def _record_cells(record: Mapping[Any, object], required: Sequence[str]) -> Cells | str:
    cells = {column_name(str(key)): as_text(value) for key, value in record.items()}
    lacking = [name for name in required if name not in cells]
    return f"It has no {' or '.join(lacking)}." if lacking else cells


def _json_lines(path: Path, required: Sequence[str]) -> Iterator[Row]:
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if line.isspace():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if isinstance(record, dict):
                yield number, _record_cells(record, required)
            else:
                yield number, "It is not one JSON object on one line."


def _geojson(path: Path, required: Sequence[str]) -> Iterator[Row]:
    """A row for each GeoJSON feature, from its properties."""
    text = path.read_text(encoding="utf-8-sig")
    try:
        records = [dict(feature["properties"]) for feature in json.loads(text)["features"]]
    except (ValueError, RecursionError, LookupError, TypeError):
        raise FileError("it is not a GeoJSON collection of features with properties.") from None
    for number, record in enumerate(records, 1):
        yield number, _record_cells(record, required)


def _parquet(path: Path, required: Sequence[str]) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            if _lacking(file.schema_arrow.names, required):
                raise _no_header([file.schema_arrow.names], required)
            records = (record for batch in file.iter_batches(5000) for record in batch.to_pylist())
            for number, record in enumerate(records, 1):
                yield number, _record_cells(record, required)
    except pa.ArrowException as error:
        raise FileError(f"it is not a Parquet file that can be opened ({error}).") from None


def record_rows(records: Iterable[Record], required: Sequence[str]) -> Iterator[Row]:
    """Rows in memory, numbered from 1 unless they bring their own numbers."""
    for place, entry in enumerate(records, 1):
        number, record = entry if isinstance(entry, tuple) and len(entry) == 2 else (place, entry)
        if isinstance(record, Mapping):
            yield number, _record_cells(record, required)
        else:
            yield place, "It is not a dictionary of values by column name."


def frame_rows(frame: "pd.DataFrame", required: Sequence[str]) -> Iterator[Row]:
    """A data frame's rows, numbered from 1. A named index counts among its columns."""
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    header = list(map(str, frame.columns))
    if _lacking(header, required):
        raise _no_header([header], required)
    names = _distinct_names(header)
    for start in range(0, len(frame), _FRAME_PART):
        part = frame.iloc[start : start + _FRAME_PART]
        rows = part.astype(object).where(part.notna(), None).itertuples(index=False, name=None)
        for number, row in enumerate(rows, start + 1):
            if "".join(cells := list(map(as_text, row))).strip():
                yield number, dict(zip(names, cells, strict=False))


TEXT_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), _delimited),
    **dict.fromkeys((".jsonl", ".ndjson", ".jsonl.gz"), _json_lines),
}
WHOLE_FILE_READERS = {**dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), _workbook), ".geojson": _geojson}
READERS: dict[str, Callable[[Path, Sequence[str]], Iterator[Row]]] = {
    **TEXT_READERS,
    **WHOLE_FILE_READERS,
    ".parquet": _parquet,
}
