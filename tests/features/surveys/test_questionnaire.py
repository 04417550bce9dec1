import re
from dataclasses import replace

import pytest

import geobias
from geobias.features.surveys.questionnaire import study_entries
from geobias.questions.question import make_question
from geobias.studies.catalog import load_study
from geobias.studies.study import Item, Study


def test_it_has_the_ids_of_an_export_and_nothing_else_of_the_study(study):
    table = geobias.questionnaire(study)
    assert list(table) == ["question_id", "question", "option_1", "option_2", "option_3", "option_4"]
    assert set(table["question_id"]) == set(geobias.answers(geobias.run(study, "sim:exact"))["question_id"])
    assert not re.search("trap|hierarchical|famous", table.to_csv())


def test_neither_the_order_of_questions_nor_of_options_tells_the_truth_or_the_role():
    items = [item for item in load_study("proximity").items if item.question.kind.form.names_options][:200]
    right_first = [
        i if i.question.truth.reading == "a" else replace(i, question=i.question.swapped()) for i in items
    ]
    telling = Study("s", tuple(sorted(right_first, key=lambda item: item.role)))
    table = geobias.questionnaire(telling)
    assert table.equals(geobias.questionnaire(Study("s", tuple(items))))
    assert not table.equals(geobias.questionnaire(telling, seed=1))
    asked = list(map(study_entries(telling).get, table["question_id"]))
    firsts = [entry.question.a.label == first for entry, first in zip(asked, table["option_1"], strict=True)]
    assert 0.35 < sum(firsts) / len(firsts) < 0.65
    assert 0.35 < sum(entry.items[0].role == "trap" for entry in asked[:100]) / 100 < 0.65
    assert all(q.rindex(a) < q.rindex(b) for _, q, a, b in table.itertuples(index=False))


def test_qualtrics_gets_tags_and_a_name_stays_text(tmp_path, entries):
    odd = make_question("north", "Köln <b>[[Block]]${e}@50,7", "Rome")
    items = (Item(odd), *(entry.items[0] for entry in entries[1:]))
    geobias.questionnaire(Study("s", items), path := tmp_path / "q.txt", degrees=True)
    text = path.read_text("ascii")
    assert text.startswith("[[AdvancedFormat]]\n")
    assert "K&#246;ln &lt;b&gt;&#91;&#91;Block]]&#36;{e}" in text
    assert re.findall(r"\[\[Choice:(\d+)]]", text) == ["901", "902"]
    assert f"[[Question:TE:SingleLine]]\n[[ID:{entries[1].id}]]\nWhat is the direction from Portland" in text


def test_too_long_a_study_is_refused(entries):
    with pytest.raises(geobias.GeobiasError, match="at most 5,000 questions"):
        geobias.questionnaire(Study("s", entries[0].items * 5001))
