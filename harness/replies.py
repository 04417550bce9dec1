"""Labelled replies, and how many of them the reader gets right."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from geobias.questions.question import Question, make_question
from geobias.questions.reading import read_reply

LABELLED_FOLDER = Path(__file__).parent.parent / "tests" / "reading"


class Labelled(NamedTuple):
    question: Question
    text: str
    expect: str
    origin: str


def load_labelled(path: Path) -> list[Labelled]:
    """Rows with `kind`, its places, `text`, `expect` and `origin`, as tests/reading/README.md describes."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
    return [
        Labelled(
            make_question(row["kind"], *(row[slot] for slot in "xab" if row.get(slot))),
            row["text"],
            "" if row["expect"] == "none" else row["expect"],
            row["origin"],
        )
        for row in rows
    ]


def tally(replies: Iterable[Labelled]) -> dict[str, Counter[str]]:
    """By origin, how many were read `right` (directions by quadrant), left `unreadable` or `misread`."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for reply in replies:
        reading = read_reply(reply.question, reply.text)
        is_right = reading[-2:] == reply.expect[-2:]
        counts[reply.origin]["right" if is_right else "misread" if reading else "unreadable"] += 1
    return counts
