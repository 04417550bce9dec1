"""Importing a package. Unlike a file of answers it keeps its readings, so that its report stays the same."""

import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import sqlalchemy as sa

from geobias.errors import FileError, GeobiasError, StoreError
from geobias.features.results.package import manifest
from geobias.features.results.package.manifest import PackedRun
from geobias.files.answer_cells import PROVENANCE, Repeats, provenance, read_count, read_order, stated_score
from geobias.files.columns import export_names
from geobias.files.packages import manifest_in
from geobias.geo.place import Place
from geobias.questions.kinds import Outcome, find_kind
from geobias.questions.question import Question
from geobias.runs.managing import checked_name, free_name
from geobias.store import tables
from geobias.store.runs import Run, delete_run, extra_text, question_row, update_run
from geobias.store.staging import staging
from geobias.studies.columns import STUDY_COLUMNS
from geobias.studies.study import Item
from geobias.tabular.cells import Cells, count, flag, number, quoted
from geobias.tabular.reading import read_rows

_WHO = ("model", "prompt", "settings", "source")
_WITHOUT_READING = (Outcome.REFUSED, Outcome.FAILED)
# The last two are for a zip with a password, and for a way of packing that Python lacks.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, UnicodeDecodeError, RuntimeError, NotImplementedError)


def _place(cells: Cells, slot: str) -> Place:
    lat, lon = number(cells, f"{slot}_lat"), number(cells, f"{slot}_lon")
    if lat is None or lon is None:
        raise FileError(f"{slot} has no coordinates.")
    return Place(cells.get(slot, ""), lat, lon, cells.get(f"{slot}_region", ""))


def _spelling(cells: Cells) -> tuple[str | None, ...]:
    return tuple(map(cells.get, STUDY_COLUMNS))


def _item(cells: Cells) -> tuple[tuple[str | None, ...], Item]:
    """The item exactly as it is written: this machine's gazetteer is not asked."""
    kind = find_kind(cells.get("kind", ""))
    question = Question(kind, tuple(_place(cells, slot) for slot in kind.slots))
    extra = tuple((name, cell) for name, cell in cells.items() if cell and name not in STUDY_COLUMNS)
    bias, role, pair = (cells.get(name, "") for name in ("bias", "role", "pair"))
    return _spelling(cells), Item(question, bias, role, pair, extra)


class _Answers:
    """Reads the rows of a run's answers, for staging, and counts them in `total`."""

    def __init__(self, packed: PackedRun, items: list[tuple[tuple[str | None, ...], Item]]) -> None:
        self.total = 0.0
        self._questions = {spelling: (at, item.question) for at, (spelling, item) in enumerate(items, 1)}
        self._conditions = {tuple(one.identity.values()): at for at, one in enumerate(packed.conditions, 1)}
        names = export_names([*(name for _, item in items for name, _ in item.extra), *packed.answer_columns])
        self._own = {name: names[name] for name in packed.answer_columns}
        self._repeats: dict[tuple[int, int], Repeats] = defaultdict(Repeats)

    def read(self, cells: Cells) -> dict[str, Any]:
        if (asked := self._questions.get(_spelling(cells))) is None:
            raise FileError(f"Its question is not in {manifest.STUDY}.")
        if (condition_at := self._conditions.get(tuple(cells.get(name, "") for name in _WHO))) is None:
            raise FileError(f"Its model, prompt, settings and source are not in {manifest.NAME}.")
        (question_at, question), stated = asked, cells.get("outcome", "")
        score = stated_score(question, cells)
        if stated != score.outcome and (score.reading or stated not in _WITHOUT_READING):
            raise FileError(f"Its reading is {score.outcome.value}, but its outcome says {quoted(stated)}.")
        self.total += (times := read_count(cells.get("count", "")))
        order = cells.get("order", "")
        return {
            "condition_id": condition_at,
            "question_id": question_at,
            "repeat": self._repeats[question_at, condition_at].take(count(cells, "repeat")),
            "order": order and read_order(order, question.kind, ""),
            "corrected": flag(cells, "corrected"),
            "count": times,
            "extra": extra_text({name: cells[out] for name, out in self._own.items() if cells.get(out)}),
            **{name: cells.get(name, "") for name in ("respondent", "text", "finish")},
            **dict(zip(PROVENANCE, provenance(cells, ""), strict=True)),
            **score._asdict(),
            "outcome": stated,
        }


def _own_name(db: sa.Engine, name: str) -> str:
    """A run's name from the package, numbered if it is taken, or none if it cannot be one here."""
    try:
        return name and checked_name(db, free_name(db, name))
    except StoreError:
        return ""


def _store(db: sa.Engine, packed: PackedRun, folder: Path, name: str) -> Run:
    study, answers = (f"{packed.folder}/{table}" for table in (manifest.STUDY, manifest.ANSWERS))
    items = list(read_rows(folder / manifest.STUDY, list(STUDY_COLUMNS), _item, study))
    rows, required = _Answers(packed, items), [*_WHO, "reading", "outcome"]
    with staging(db) as stage:
        stage.add(tables.answers, read_rows(folder / manifest.ANSWERS, required, rows.read, answers))
        if rows.total != packed.answers:
            raise FileError(f"{answers} has {rows.total:,.10g} answers, and should have {packed.answers:,}.")
        stage.add(tables.questions, (question_row(item) for _, item in items))
        stage.add(tables.conditions, map(asdict, packed.conditions))
        run = stage.publish(
            packed.study, packed.origin, name=name or _own_name(db, packed.name), repeats=packed.repeats,
            options=packed.options, created_at=packed.created_at,
        )  # fmt: skip
    return update_run(run, note=packed.note)


def _member(package: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    try:
        return package.getinfo(name)
    except KeyError:
        raise FileError(f"it lacks {name}.") from None


def _root(package: zipfile.ZipFile) -> str:
    if not (found := manifest_in(package)):
        raise FileError(
            f"it has no {manifest.NAME}, so `geobias export` did not make it. To import a file of answers "
            "that is inside it, unpack it first."
        )
    return found.removesuffix(manifest.NAME)


def _unpacked(path: Path, scratch: Path) -> Iterator[tuple[PackedRun, Path]]:
    """Each run, and a folder with its tables. No name in the zip is used as a path."""
    most = manifest.MAX_UNPACKED_BYTES
    too_large = FileError(f"it is larger, unpacked, than the limit of {most / 1e6:,.0f} MB.")
    if path.stat().st_size > most:
        raise too_large
    with zipfile.ZipFile(path) as package:
        root = _root(package)
        if (listing := _member(package, root + manifest.NAME)).file_size > manifest.MAX_MANIFEST_BYTES:
            raise FileError(f"its {manifest.NAME} is over {manifest.MAX_MANIFEST_BYTES / 1e6:,.0f} MB.")
        runs, names = manifest.read_manifest(package.read(listing)), (manifest.STUDY, manifest.ANSWERS)
        members = [{name: _member(package, f"{root}{run.folder}/{name}") for name in names} for run in runs]
        # Python never unpacks more of a member than its stated size.
        if sum(member.file_size for each in members for member in each.values()) > most:
            raise too_large
        for at, (run, own) in enumerate(zip(runs, members, strict=True)):
            (folder := scratch / str(at)).mkdir()
            for name, member in own.items():
                with package.open(member) as source, (folder / name).open("wb") as target:
                    shutil.copyfileobj(source, target)
            yield run, folder


def read_package(db: sa.Engine, path: Path, name: str = "") -> list[Run]:
    """Store a package's runs: all, or none if any part is bad. `name` is for the first."""
    name, stored = checked_name(db, name), list[Run]()
    with TemporaryDirectory() as scratch:
        try:
            unpacked = list(_unpacked(path, Path(scratch)))
        except _DAMAGE as error:
            raise FileError(f"Cannot import {path.name}: it is not a sound zip file ({error}).") from None
        except OSError as error:
            raise FileError(f"Cannot import {path}: {error.strerror or error}.") from None
        except GeobiasError as error:
            raise FileError(f"Cannot import {path.name}: {error}") from None
        try:
            for packed, folder in unpacked:
                stored.append(_store(db, packed, folder, "" if stored else name))
        except BaseException:
            for run in stored:
                delete_run(run)
            raise
    return stored
