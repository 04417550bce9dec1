"""Replies to yes-or-no questions are read as the place that they imply."""

import pytest

from geobias.questions.question import make_question
from geobias.questions.scoring import score_reply
from geobias.questions.yes_no import YES_NO_ORDERS, parse_yes_no

NORTH = make_question("north", "Reno", "Toronto")


def test_orders_print_and_parse():
    assert [str(order) for order in YES_NO_ORDERS] == ["a>b", "b>a", "a<b", "b<a"]
    assert tuple(parse_yes_no(str(order)) for order in YES_NO_ORDERS) == YES_NO_ORDERS
    assert [parse_yes_no(text) for text in ("", "a,b", "a>a")] == [None] * 3


@pytest.mark.parametrize(
    ("order", "yes", "no"), [("a>b", *"ab"), ("b>a", *"ba"), ("a<b", *"ba"), ("b<a", *"ab")]
)
def test_the_reading_is_the_place_implied(order, yes, no):
    def read(text):
        return score_reply(NORTH, text, "stop", order).reading

    assert (read("Yes"), read("The answer is: **NO**"), read(r"\boxed{YES}")) == (yes, no, yes)
    assert read("So Reno lies south of Toronto.") == "b"
