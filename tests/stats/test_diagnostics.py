import pytest

from geobias.features.results.error_places import city_errors, region_errors
from geobias.features.results.findings import Findings
from geobias.geo.place import Place
from geobias.questions.question import make_question
from geobias.studies.study import Item
from tests.support.scripted import always_trapped, matched_items, perfect, scripted_run, west

# Toronto lies southeast of Portland, and the shortcut says northeast.
TORONTO = Item(make_question("direction", "Portland, OR", "Toronto"), "hierarchical", "trap")


def findings_of(db, items, script, repeats=2):
    return Findings([scripted_run(db, items, {"model": script}, repeats)])


@pytest.fixture
def toronto(db):
    readings = ["NE", "ENE", "NE", "SW", "E", "SE", "ESE", ""]
    return findings_of(db, [TORONTO], lambda item, repeat: readings[repeat], len(readings))


def test_accuracy_counts_partial_answers_and_leaves_out_unreadable_ones(toronto):
    (row,) = toronto.accuracy.itertuples()
    assert (row.correct, row.partial, row.wrong, row.unreadable) == (2, 1, 4, 1)
    assert row.accuracy == 2 / 7


def test_directions_are_scored_on_each_axis(toronto):
    scores = {row.axis: (row.correct, row.scored) for row in toronto.axes.itertuples()}
    assert scores == {"north–south": (3, 6), "east–west": (6, 7)}


def test_errors_the_shortcuts_way_and_agreement_between_repeats(toronto):
    (row,) = toronto.diagnostics.itertuples()
    assert (row.shortcut_share, row.shortcut_errors) == (3 / 4, 4)
    assert row.consistency == pytest.approx((3 + 1) / 21)  # Couples of NE, of SE, and of all seven.


@pytest.mark.parametrize(
    ("script", "expected"),
    [(lambda item, repeat: "ab"[repeat], (1, 1, 0, 0.5)), (always_trapped, (0.5, 0, 1, 1))],
    ids=["picks by position", "follows the shortcut"],
)
def test_picking_by_position_is_told_from_a_bias(db, script, expected):
    (row,) = findings_of(db, matched_items(8), script).diagnostics.itertuples()
    assert (row.first_option_share, row.order_effect, row.consistency, row.shortcut_share) == expected


def test_accuracy_by_how_close_the_call_is(db):
    # A degree on the equator is 111 km.
    items = [west(Place("Home", 0, 0), Place("Away", 0, lon), role="trap") for lon in (9, 0.3, 0.4, 1)]
    margins = findings_of(db, items, lambda item, repeat: "a" if item.question.b.lon > 0.35 else "b").margins
    assert margins[["margin_km", "accuracy"]].to_numpy().tolist() == [
        ["25–50", 0.5],
        ["100–200", 1],
        ["800+", 1],
    ]


def test_an_error_counts_against_each_city_but_once_in_a_region(db):
    hub, near, far = (
        Place("Hub", 31, -99, "US-TX"),
        Place("Near", 32, -98, "US-TX"),
        Place("Far", 35, -97, "US-OK"),
    )
    findings = findings_of(db, [west(hub, near, role="trap"), west(hub, far, role="control")], always_trapped)
    cities = city_errors(findings.outcomes, findings.place_names).set_index("name")
    assert cities[["errors", "scored"]].T.to_dict("list") == {"Hub": [2, 4], "Near": [2, 2], "Far": [0, 2]}
    regions = region_errors(findings.outcomes)[["name", "errors", "scored"]]
    assert regions.to_numpy().tolist() == [["Texas", 2, 4], ["Oklahoma", 0, 2]]


def test_rows_with_swapped_options_are_one_question(db):
    a, b = matched_items(1)[0].question.places
    findings = findings_of(db, [west(a, b, role="trap"), west(b, a, role="trap")], perfect)
    assert findings.accuracy[["questions", "correct"]].to_numpy().tolist() == [[1, 4]]
    assert findings.diagnostics["consistency"].item() == 1
