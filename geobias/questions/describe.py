"""A question's truth, in words and as a record."""

from dataclasses import asdict
from typing import Any

from geobias.questions.question import Question


def truth_evidence(question: Question) -> str:
    """The measurement behind the truth, such as "by 120 km". Empty for a distance or a position."""
    truth = question.truth
    nearer_km = truth.span_km - truth.margin_km
    numbers = {**truth.facts, "span_km": truth.span_km, "margin_km": truth.margin_km, "nearer_km": nearer_km}
    return question.kind.evidence.format(reading=truth.reading, **numbers, **question.roles(truth.reading))


def truth_sentence(question: Question) -> str:
    """The true answer with the measurement behind it."""
    return ": ".join(filter(None, [question.statement(), truth_evidence(question)])) + "."


def truth_record(question: Question) -> dict[str, Any]:
    """What `geobias truth --json` prints."""
    truth = question.truth
    return {
        "kind": question.kind.name,
        "answer": question.to_cell(truth.reading),
        "places": list(map(asdict, question.places)),
        **truth.facts,
        "near_tie": truth.near_tie,
        "great_circle_disagrees": truth.great_circle_disagrees,
    }
