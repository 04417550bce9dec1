"""Choosing a quiz's questions from a study, and their order."""

import random
from dataclasses import replace
from itertools import chain, pairwise, zip_longest

from geobias.studies.study import Item, Study

_SHUFFLES = 200


def distinct_items(study: Study) -> list[Item]:
    """A study's rows without those that repeat a question, as by swapping its options."""
    first: dict[str, Item] = {}
    for item in study.items:
        first.setdefault(item.question.key, item)
    return list(first.values())


def _groups(items: list[Item]) -> list[list[int]]:
    """The indices of each pair's questions, and of each question outside a pair."""
    groups: dict[object, list[int]] = {}
    for index, item in enumerate(items):
        groups.setdefault((item.bias, item.pair) if item.pair else index, []).append(index)
    return list(groups.values())


def _take(items: list[Item], groups: list[list[int]], count: int) -> list[Item]:
    chosen: list[int] = []
    for group in groups:
        if len(chosen) < count:
            chosen += group
    return [items[index] for index in sorted(chosen)]


def first_questions(study: Study, count: int) -> Study:
    """The first `count` questions, and whichever more it takes to leave no trap without its control."""
    items = distinct_items(study)
    return replace(study, items=tuple(_take(items, _groups(items), count)))


def _hints(order: list[Item]) -> tuple[int, bool]:
    """What an order gives away: how many pairs stand side by side, and whether roles take strict turns."""
    neighbours = list(pairwise(order))
    side_by_side = sum(bool(a.pair) and (a.bias, a.pair) == (b.bias, b.pair) for a, b in neighbours)
    return side_by_side, all(a.role != b.role for a, b in neighbours)


def mixed_questions(study: Study, count: int) -> Study:
    """About `count` questions, as whole pairs from each bias in turn, in an order that hints at no role.

    The order is seeded, so a rehearsal has the lesson's questions in the lesson's order.
    """
    items = distinct_items(study)
    by_bias: dict[str, list[list[int]]] = {}
    for group in _groups(items):
        by_bias.setdefault(items[group[0]].bias, []).append(group)
    in_turn = [group for group in chain.from_iterable(zip_longest(*by_bias.values())) if group]
    chosen, seeded = _take(items, in_turn, count), random.Random(0)
    orders = (seeded.sample(chosen, len(chosen)) for _ in range(_SHUFFLES))
    return replace(study, items=tuple(min(orders, key=_hints)))
