"""Finding line studies among stored runs, whoever wrote them, and fitting their answers."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, replace
from functools import lru_cache

import pandas as pd
import sqlalchemy as sa

from geobias.errors import GeobiasError
from geobias.features.lines.believed import BelievedLine, believed_line
from geobias.features.lines.study import MIN_CITIES
from geobias.features.lines.true_line import LINE_KINDS, TrueLine
from geobias.questions.kinds import Outcome
from geobias.questions.question import Question
from geobias.store import tables
from geobias.store.freshness import answers_stamp
from geobias.store.probabilities import with_probabilities
from geobias.store.queries import outcomes
from geobias.store.runs import Run, run_conditions, run_items
from geobias.words.labels import condition_labels

_MOST_ANCHORS = 10
"""An anchor is in a tenth of the questions or more. A city that a large study merely reuses is not."""


def runs_with_lines(db: sa.Engine) -> set[int]:
    """The ids of the runs that have an anchor."""
    columns = tables.questions.c
    asked = columns.kind.in_(LINE_KINDS)
    named = sa.union_all(
        *(sa.select(columns.run_id, columns[slot].label("name")).where(asked) for slot in "ab")
    ).subquery()
    uses = (
        sa.select(named.c.run_id, sa.func.count().label("n"))
        .group_by(named.c.run_id, named.c.name)
        .subquery()
    )
    most = sa.func.max(uses.c.n)
    enough = most >= MIN_CITIES, 2 * _MOST_ANCHORS * most >= sa.func.sum(uses.c.n)
    with db.connect() as connection:
        return set(connection.scalars(sa.select(uses.c.run_id).group_by(uses.c.run_id).having(*enough)))


def true_lines(questions: Iterable[Question]) -> list[TrueLine]:
    """The lines that the questions ask about, the most asked first."""
    pairs = {
        (LINE_KINDS[q.kind.name].axis, frozenset(q.places)) for q in questions if q.kind.name in LINE_KINDS
    }
    uses = Counter(TrueLine(place, axis) for axis, places in pairs for place in places)
    found = [line for line, n in uses.items() if n >= max(MIN_CITIES, len(pairs) / _MOST_ANCHORS)]
    return sorted(found, key=lambda line: (-uses[line], line.anchor.label, line.axis))


@lru_cache(maxsize=256)
def _true_lines_of(run: Run) -> frozenset[TrueLine]:
    return frozenset(true_lines(item.question for item in run_items(run).values()))


def share_a_line(run: Run, other: Run) -> bool:
    """Whether two runs can stand on one map."""
    return bool(_true_lines_of(run) & _true_lines_of(other))


def _asked_about(line: TrueLine, questions: dict[int, Question]) -> pd.DataFrame:
    """For each `question_id` on this line: the other `place`, and whether it truly `is_beyond` the anchor."""
    rows = []
    for number, question in questions.items():
        kind = LINE_KINDS.get(question.kind.name)
        if kind and kind.axis == line.axis and line.anchor in question.places:
            slot = "b" if question.a == line.anchor else "a"
            rows.append((number, question.place(slot), (question.truth.reading == slot) == (kind.sign > 0)))
    return pd.DataFrame(rows, columns=["question_id", "place", "is_beyond"])


def _by_city(rows: pd.DataFrame) -> pd.DataFrame:
    beyond = rows["n"] * ((rows["outcome"] == Outcome.CORRECT) == rows["is_beyond"])
    totals = {
        "answers": ("n", "sum"),
        "share": ("beyond", "sum"),
        "is_probability": ("is_probability", "any"),
    }
    cities = rows.assign(beyond=beyond).groupby("place", sort=False, as_index=False).agg(**totals)
    return cities.assign(share=cities["share"] / cities["answers"])


def _plain_name(label: str) -> str:
    return label.replace("class (people)", "The class").replace("class (people, ", "The class (")


def labelled(lines: Sequence[BelievedLine]) -> list[BelievedLine]:
    """The lines under names that tell them apart, and say what kind of answers they are."""
    if not lines:
        return []
    names = condition_labels(pd.DataFrame([{**asdict(line.condition), "run": line.run} for line in lines]))
    return [replace(line, label=_plain_name(name)) for line, name in zip(lines, names, strict=True)]


def _fit_run(run: Run) -> list[BelievedLine]:
    questions = {number: item.question for number, item in run_items(run).items()}
    if not (found := true_lines(questions.values())):
        raise GeobiasError(
            f"Run {run.ref} has no line: that takes one city compared with at least {MIN_CITIES} others, "
            "all north and south or all east and west (`geobias line-study` writes such a study)."
        )
    counts = with_probabilities(outcomes(run), run)
    counts = counts[counts["outcome"].isin([Outcome.CORRECT, Outcome.WRONG]) & (counts["n"] > 0)]
    lines = []
    for true in found:
        rows = counts.merge(_asked_about(true, questions), on="question_id")
        for number, condition in run_conditions(run).items():
            cities = _by_city(rows[rows["condition_id"] == number])
            lines.append(believed_line(true, condition, run.ref, "", cities))
    return labelled(lines)


@lru_cache(maxsize=16)
def _kept(stamp: tuple[object, ...]) -> list[BelievedLine]:
    """A place for the lines of a run as it stands, empty at first."""
    return []


def run_lines(run: Run) -> list[BelievedLine]:
    """A line for each anchor and condition. They are fitted again only when the answers change."""
    lines = _kept(answers_stamp(run))
    lines[:] = lines or _fit_run(run)
    return list(lines)


def chosen_lines(runs: Sequence[Run], models: Collection[str] = (), anchor: str = "") -> list[BelievedLine]:
    """The first run's lines, and the others' on the same anchors. `models` and `anchor` narrow them."""
    lines = run_lines(runs[0])
    ours = {line.true for line in lines}
    for run in {run.ref: run for run in runs[1:] if run.ref != runs[0].ref}.values():
        if not (shared := [line for line in run_lines(run) if line.true in ours]):
            raise GeobiasError(
                f"Run {run.ref} does not ask about {lines[0].true.name}, so it cannot share the map."
            )
        lines += shared
    known = list(dict.fromkeys(line.condition.model for line in lines))
    if unknown := [model for model in models if model not in known]:
        raise GeobiasError(f'"{unknown[0]}" gave no answers here. These did: {", ".join(known)}.')
    anchors = list(dict.fromkeys(line.true.anchor for line in lines))
    wanted = [p for p in anchors if anchor.casefold() in ("", p.label.casefold(), p.name.casefold())]
    if not wanted:
        raise GeobiasError(f'"{anchor}" is no anchor here. These are: {"; ".join(p.label for p in anchors)}.')
    return labelled([x for x in lines if x.true.anchor in wanted and x.condition.model in (models or known)])


def first_map(lines: Sequence[BelievedLine]) -> list[BelievedLine]:
    """The lines that share the first one's anchor and axis, and so a map."""
    return [line for line in lines if line.true == lines[0].true]
