"""A question's truth, in words and as a record."""

from typing import Any

from geobias.questions.question import Question


def truth_sentence(question: Question) -> str:
    """The true answer with the measurement behind it."""
    truth, kind = question.truth, question.kind
    name = {slot: question.short_name(question.place(slot)) for slot in kind.slots}
    if kind.form == "compass":
        return (
            f"{name['b']} lies {question.words(truth.reading)} ({truth.reading}) of {name['a']}: "
            f"bearing {truth.facts['bearing']:.1f}°, {truth.span_km:,.0f} km away."
        )
    if kind.form == "distance":
        return f"{name['a']} and {name['b']} are {question.words(truth.reading)} apart."
    if kind.form == "position":
        return f"{name['a']} lies at {question.words(truth.reading)}."
    winner, loser = name[truth.reading], name["b" if truth.reading == "a" else "a"]
    if "x" in name:
        near, far = truth.span_km - truth.margin_km, truth.span_km
        return f"{winner} is {kind.name} to {name['x']}: {near:,.0f} km, against {far:,.0f} km for {loser}."
    return f"{winner} lies {truth.margin_km:,.0f} km {kind.title.lower()} than {loser}."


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
