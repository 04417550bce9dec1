"""A question's truth, in words and as a record."""

from typing import Any

from geobias.questions.question import Question


def _names(question: Question) -> dict[str, str]:
    """Short names by slot and, for a choice of places, by "right" and "wrong"."""
    names = {slot: question.short_name(question.place(slot)) for slot in question.kind.slots}
    if question.kind.form == "option":
        right = question.truth.reading
        names.update(right=names[right], wrong=names["b" if right == "a" else "a"])
    return names


def truth_clause(question: Question) -> str:
    """The true answer in a few words, without a full stop."""
    return question.kind.statement.format(answer=question.words(question.truth.reading), **_names(question))


def truth_evidence(question: Question) -> str:
    """The measurement behind the truth; empty where the truth is itself one."""
    truth = question.truth
    nearer_km = truth.span_km - truth.margin_km
    numbers = {**truth.facts, "span_km": truth.span_km, "margin_km": truth.margin_km, "nearer_km": nearer_km}
    return question.kind.evidence.format(reading=truth.reading, **numbers, **_names(question))


def truth_sentence(question: Question) -> str:
    """The true answer with the measurement behind it."""
    return ": ".join(filter(None, [truth_clause(question), truth_evidence(question)])) + "."


def truth_record(question: Question) -> dict[str, Any]:
    """What `geobias truth --json` prints."""
    truth = question.truth
    return {
        "kind": question.kind.name,
        "answer": question.to_cell(truth.reading),
        "places": [
            {"label": p.label, "lat": p.lat, "lon": p.lon, "region": p.region} for p in question.places
        ],
        **truth.facts,
        "near_tie": truth.near_tie,
        "great_circle_disagrees": truth.great_circle_disagrees,
    }
