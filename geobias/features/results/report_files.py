"""A report as files: the HTML page, the main table and the main figure."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd

from geobias.errors import FileError
from geobias.features.results.figures.latex_table import latex_table
from geobias.features.results.findings import Findings
from geobias.features.results.main_table import COLUMNS, shown_rows
from geobias.tabular.cells import guard
from geobias.tabular.writing import replacing

TABLE_FORMATS = (".csv", ".tex")
FIGURE_FORMATS = (".pdf", ".svg", ".png")


def _html(findings: Findings) -> bytes:
    from geobias.features.results.figures.html_report import html_report

    return html_report(findings).encode()


def _csv(findings: Findings) -> bytes:
    table: pd.DataFrame = shown_rows(findings)[COLUMNS]
    texts = {name: table[name].map(guard, "ignore") for name in table.select_dtypes("str")}
    # Without the byte order mark, Excel does not take the file for UTF-8.
    return str(table.assign(**texts).to_csv(index=False)).encode("utf-8-sig")


def _figure(image_format: str, findings: Findings) -> bytes:
    from geobias.features.results.figures.main_figure import figure_file, main_figure

    return figure_file(main_figure(findings), image_format)


MAKERS: dict[str, Callable[[Findings], bytes]] = {
    ".html": _html,
    ".htm": _html,
    ".csv": _csv,
    ".tex": lambda findings: latex_table(findings).encode(),
    **{suffix: partial(_figure, suffix[1:]) for suffix in FIGURE_FORMATS},
}
_BEGINNINGS = {".csv": ",".join(COLUMNS[:3]), ".tex": r"% Needs \usepackage{booktabs"}


def _check(path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix not in MAKERS:
        raise FileError(
            f"A report is .html, its table {' or '.join(TABLE_FORMATS)}, and its figure "
            f"{', '.join(FIGURE_FORMATS)}. For {path.name}, see `geobias export`."
        )
    # A survey's answers and a manuscript have these endings too, and cannot be made again.
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        if (start := file.read(100)) and not start.startswith(_BEGINNINGS.get(suffix, "")):
            raise FileError(f"{path} exists, and is not a table that geobias wrote. Name another file.")


def write_report(findings: Findings, outputs: Iterable[str | Path]) -> list[Path]:
    """Write each file in the format that its name ends in. If one is refused, none is written."""
    paths = [Path(output).expanduser() for output in outputs]
    for path in paths:
        _check(path)
    makers = [MAKERS[path.suffix.lower()] for path in paths]
    # The page has the groups as a section. The table and the figure are split by them.
    contents = [make(findings if make is _html else findings.groups or findings) for make in makers]
    for path, content in zip(paths, contents, strict=True):
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    return paths
