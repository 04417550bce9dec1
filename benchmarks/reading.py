"""How well and how fast replies are read: `python -m benchmarks.reading [LABELLED.jsonl ...]`.

Without arguments it scores tests/reading, on which the rules were developed. Times are CPU time.
"""

import json
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from geobias.questions.question import Question, make_question
from geobias.questions.reading import read_reply

LABELLED_FOLDER = Path(__file__).parent.parent / "tests" / "reading"
_LONG_REPLY_BYTES = 100_000
_AWKWARD = (
    "Portland is north of Toronto, but ",
    "north and ",
    "further west ",
    "1,200 km ",
    "45.5°N ",
    "(",
    " ",
    "9",
    "**",
    "<think>",
    "if only ",
    "twenty ",
    "really ",
    "| ",
    "a.",
)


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


def _seconds_each(replies: Sequence[tuple[Question, str]], rounds: int) -> float:
    start = time.process_time()
    for _ in range(rounds):
        for question, text in replies:
            read_reply(question, text)
    return (time.process_time() - start) / rounds / len(replies)


def _print_speed(labelled: list[Labelled]) -> None:
    questions = [make_question(kind, "Portland, OR", "Toronto") for kind in ("direction", "west", "distance")]
    questions.append(make_question("locate", "Portland, OR"))
    exact = [(q, q.words(option)) for q in questions for option in q.kind.options]
    paragraphs = [(reply.question, reply.text) for reply in labelled if len(reply.text) >= 200]
    long = [(q, piece * (_LONG_REPLY_BYTES // len(piece))) for q in questions for piece in _AWKWARD]
    print(f"exactly an option          {_seconds_each(exact, 10_000) * 1e6:8.1f} µs")
    if paragraphs:
        print(f"200 characters or more     {_seconds_each(paragraphs, 10) * 1e3:8.2f} ms")
    print(f"slowest awkward 100 kB     {max(_seconds_each([reply], 1) for reply in long) * 1e3:8.0f} ms")


def main() -> None:
    labelled = []
    print(f"{'file':<18}{'origin':<10}{'right':>6}{'unreadable':>12}{'misread':>9}")
    for path in [Path(name) for name in sys.argv[1:]] or sorted(LABELLED_FOLDER.glob("*.jsonl")):
        labelled += (replies := load_labelled(path))
        for origin, n in sorted(tally(replies).items()):
            print(f"{path.name:<18}{origin:<10}{n['right']:>6}{n['unreadable']:>12}{n['misread']:>9}")
    print()
    _print_speed(labelled)


if __name__ == "__main__":
    main()
