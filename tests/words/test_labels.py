import pandas as pd

from geobias.store.runs import settings_text
from geobias.words.labels import condition_labels, settings_words


def labels(*conditions):
    rows = [{"run": "1", "model": "m", "prompt": "choice", "source": "live"} | c for c in conditions]
    frame = pd.DataFrame(row | {"settings": settings_text(row.get("settings", {}))} for row in rows)
    return list(condition_labels(frame))


def of_settings(*settings):
    return labels(*({"settings": one} for one in settings))


def test_a_label_names_what_varies_and_nothing_that_all_share():
    varied = {"wording": "2", "language": "de", "cue": "alone", "temperature": 0.0}
    assert of_settings({"temperature": 0.0}, varied) == [
        "m (wording 1, English, city with region)",
        "m (wording 2, German, city alone)",
    ]
    assert settings_words(settings_text(varied), '{"temperature": 0}') == "temperature 0"


def test_a_default_is_named_only_beside_the_same_models_other_levels():
    assert labels({"model": "a"}, {"model": "b", "settings": {"seed": 0}}) == ["a", "b (seed 0)"]
    assert of_settings({}, {"temperature": 1.5}) == ["m (default temperature)", "m (temperature 1.5)"]


def test_long_system_prompts_are_told_apart_where_they_part():
    start = "You are a careful geographer who checks every answer. " * 20
    assert of_settings({}, {"system": start + "Be brief."}, {"system": start + "Think first."}) == [
        "m (no system prompt)",
        "m (system “…Be brief.”)",
        "m (system “…Think first.”)",
    ]


def test_own_wordings_go_by_their_names_and_stay_distinct():
    found = of_settings(*({"wording": f'mine:{{"north": "{text}"}}'} for text in "ab"))
    assert found == ["m (wording mine)", "m (wording mine) #2"]


def test_a_short_label_stands_for_the_model_but_hides_no_simulation_and_joins_no_two():
    simulated = {"model": "sim:cue", "model_label": "Cue", "source": "simulated"}
    assert labels(simulated, {"model": "hf:owner/b", "model_label": ""}) == ["Cue (simulation)", "b"]
    assert labels({"model": "a", "model_label": "X"}, {"model": "b", "model_label": "X"}) == ["a", "b"]
