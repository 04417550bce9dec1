"""Packages: a zip of runs with their report. The feature that offers them writes and reads them."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile

import sqlalchemy as sa

from geobias.errors import FileError
from geobias.feature import Offer, offered
from geobias.files.exporting import EXPORT_FORMATS, export_run
from geobias.store.extras import ANSWER_COLUMNS
from geobias.store.runs import Run
from geobias.tabular.reading import file_format

SUFFIX = ".zip"
MANIFEST = "package.json"


def is_zip(file: object) -> bool:
    """Whether this is the path of a zip file."""
    return isinstance(file, str | Path) and Path(file).suffix.lower() == SUFFIX


def manifest_in(archive: ZipFile) -> str:
    """The path of a package's manifest, which is in a folder if it was zipped again; "" for another zip."""
    return min(
        (name for name in archive.namelist() if name.rpartition("/")[2] == MANIFEST), key=len, default=""
    )


def holds_package(content: BinaryIO) -> bool:
    """Whether an open file is a package, and not a zip such as a survey tool sends."""
    with suppress(BadZipFile, NotImplementedError, UnicodeDecodeError), ZipFile(content) as archive:
        return bool(manifest_in(archive))
    return False


def _function(offer: Offer) -> Any:
    if not (found := offered(offer)):
        raise FileError(f"This copy of geobias has no feature for {SUFFIX} packages.")
    return found[0]


def export_file(runs: Sequence[Run], path: str | Path) -> None:
    """Write a package if the name ends in .zip, and otherwise the answers alone."""
    path = Path(path).expanduser()
    suffix = file_format(path, (*EXPORT_FORMATS, SUFFIX))
    (_function("package_writer") if suffix == SUFFIX else export_run)(runs, path)


def import_package(db: sa.Engine, path: str | Path, name: str = "") -> list[Run]:
    """Store the runs of a package: all, or none if any part is bad. `name` is for the first."""
    runs: list[Run] = _function("package_reader")(db, Path(path).expanduser(), name)
    return runs


def publishing_warning(runs: Sequence[Run]) -> str:
    """A warning if the runs hold columns of the user's own, as a survey's may identify people; else ""."""
    names = ", ".join(dict.fromkeys(name for run in runs for name in run.options.get(ANSWER_COLUMNS, ())))
    return names and f"It holds your own columns: {names}. See that they identify nobody before you publish."
