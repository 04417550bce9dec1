"""A run as a file, one row an answer, or `count` like answers."""

import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from geobias.geo.geojson import line_geometry
from geobias.questions.question import Question
from geobias.stats.counts import whole
from geobias.store.freshness import require_stored
from geobias.store.runs import Run, run_conditions, run_items
from geobias.store.streaming import stream_answers
from geobias.studies.files import STUDY_COLUMNS, item_cells
from geobias.tabular.reading import file_format
from geobias.tabular.writing import WRITERS, replacing, write_rows

_STORED: dict[str, type] = {
    "outcome": str, "text": str, "repeat": int, "order": str, "respondent": str, "corrected": bool,
    "error_km": float, "prompt_text": str, "finish": str, "error": str, "model_id": str, "sent": str,
    "input_tokens": int, "output_tokens": int, "cost_usd": float, "seconds": float, "answered_at": str,
    "count": float,
}  # fmt: skip
EXPORT_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("run", "study", "model", "prompt", "settings", "source"), str),
    **STUDY_COLUMNS,
    "truth": str,
    "reading": str,
    **_STORED,
}
EXPORT_FORMATS = (*WRITERS, ".geojson")


def _answers(run: Run) -> Iterator[tuple[Question, tuple[Any, ...]]]:
    """Each answer's question, and its values in the order of `EXPORT_COLUMNS`."""
    who = {
        at: (run.ref, run.study, c.model, c.prompt, c.settings, c.source)
        for at, c in run_conditions(run).items()
    }
    asked = {
        at: (item.question, (*item_cells(item), item.question.to_cell(item.question.truth.reading)))
        for at, item in run_items(run).items()
    }
    for row in stream_answers(run.db, list(who), ["condition_id", "question_id", "reading", *_STORED]):
        question, cells = asked[row[1]]
        yield question, (*who[row[0]], *cells, question.to_cell(row[2]), *row[3:-1], whole(row[-1]))


@lru_cache(maxsize=4096)
def _geometry(question: Question) -> dict[str, Any]:
    """A lone place as a point; otherwise a line from a to b, by way of x where there is one."""
    places = [question.place(slot) for slot in "axb" if slot in question.kind.slots]
    if len(places) == 1:
        return {"type": "Point", "coordinates": (places[0].lon, places[0].lat)}
    return line_geometry([[(place.lon, place.lat) for place in places]])


def _write_geojson(run: Run, path: Path) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.write('{"type": "FeatureCollection", "features": [')
        for at, (question, values) in enumerate(_answers(run)):
            properties = dict(zip(EXPORT_COLUMNS, values, strict=True))
            feature = {"type": "Feature", "geometry": _geometry(question), "properties": properties}
            file.write(f"{',' if at else ''}\n{json.dumps(feature)}")
        file.write("\n]}\n")


def answers_table(run: Run) -> pd.DataFrame:
    """What an export holds, in memory."""
    return pd.DataFrame((values for _, values in _answers(run)), columns=list(EXPORT_COLUMNS))


def export_run(run: Run, path: str | Path) -> None:
    """Write a run's answers in the order stored, in the format that the file's name ends in."""
    require_stored(run)
    path = Path(path).expanduser()
    if file_format(path, EXPORT_FORMATS) == ".geojson":
        _write_geojson(run, path)
    else:
        write_rows(path, EXPORT_COLUMNS, (values for _, values in _answers(run)))
