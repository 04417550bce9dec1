"""Uploading answers that were collected elsewhere."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from geobias.errors import GeobiasError
from geobias.feature import offered
from geobias.files.importing import (
    column_warning,
    import_answers,
    import_summary,
    imported_role_warning,
)
from geobias.files.packages import holds_package, import_package, is_zip
from geobias.questions.kinds import Outcome
from geobias.runs.stored_names import moved_places_warning, renamed_places
from geobias.store.database import open_database
from geobias.store.freshness import answers_stamp, is_deleted
from geobias.store.runs import Run
from geobias.store.streaming import outcome_counts
from geobias.studies.study import Study
from geobias.widgets.file_panels import read_upload, show_bad_file, show_warnings, table_uploader
from geobias.widgets.shell import page_link
from geobias.widgets.text import message, plain

_Importer = Callable[[], tuple[Run | list[Run], Sequence[str]]]
"""Stores an upload, and gives its run, or a package's runs, with notes on what was kept."""


@dataclass(frozen=True)
class _Imported:
    run: Run
    notes: Sequence[str]
    renamed: Sequence[str]
    warning: str
    has_unreadable: bool
    others: Sequence[Run]


def _import(store: _Importer) -> _Imported:
    stored, notes = store()
    run, *others = stored if isinstance(stored, list) else [stored]
    warnings = moved_places_warning(run), imported_role_warning(run), column_warning(run)
    warning, has_unreadable = " ".join(filter(None, warnings)), Outcome.UNREADABLE in outcome_counts(run)
    return _Imported(run, notes, renamed_places(run), warning, has_unreadable, others)


@lru_cache(maxsize=16)
def _summary(run: Run, _stamp: object) -> str:
    return import_summary(run)


def _show_imported(done: _Imported) -> None:
    runs = [run for run in (done.run, *done.others) if not is_deleted(run)]
    st.success(plain(" ".join(_summary(run, answers_stamp(run)) for run in runs)), icon=":material/check:")
    if done.notes:
        st.caption("  \n".join(map(message, done.notes)))
    show_warnings(done.renamed, done.warning)
    with st.container(horizontal=True, vertical_alignment="center"):
        page_link(
            "results", "See the results", "", run=done.run.ref, **{"with": [run.ref for run in done.others]}
        )
        for tool in offered("run_tool") if done.has_unreadable else ():
            tool(done.run, "imported")


def _importer(upload: UploadedFile, study: Study | None) -> _Importer | None:
    """What imports the upload, or None while a survey still needs something of the user."""
    if is_zip(upload.name) and holds_package(upload):
        return lambda: (read_upload(upload, partial(import_package, open_database())), ())
    for preview in offered("survey_upload"):
        if survey := preview(upload, study):
            return survey if callable(survey) else None
    return lambda: (read_upload(upload, partial(import_answers, open_database())), ())


def import_panel(study: Study | None = None) -> None:
    """An upload of answers collected elsewhere, which become a run. A survey is taken to answer `study`."""
    # Each import gets a new uploader, so that a second click cannot import the same file again.
    done: list[_Imported] = st.session_state.setdefault("imports_done", [])
    columns = (
        "One row an answer: a study's columns, **model** and **text**. Or the chosen study's responses, as "
        "Qualtrics or Google Forms saves them. Or a package (.zip) from Results."
    )
    upload = table_uploader(
        "Answers from a chat window or a survey", columns, "answers", f"import_{len(done)}"
    )
    if upload is None:
        if done and not is_deleted(done[-1].run):
            _show_imported(done[-1])
    elif (store := _importer(upload, study)) and st.button("Import answers", "import_start", type="primary"):
        try:
            with st.spinner("Checking and storing every row…", show_time=True):
                done.append(_import(store))
        except GeobiasError as error:
            show_bad_file(error)
        else:
            st.rerun()
