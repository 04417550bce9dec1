from collections import Counter

import pytest

from geobias.errors import QuestionError
from geobias.questions.prompts import PROMPTS, find_prompt
from geobias.questions.question import make_question

DIRECTION = ("direction", "Portland, OR", "Toronto")
CLOSER = ("closer", "Dallas", "Houston", "Portland, Maine")


@pytest.mark.parametrize(
    ("question", "text"),
    [
        (DIRECTION, "What is the intercardinal direction from Portland, Oregon to Toronto, Ontario?"),
        (CLOSER, "Which is closer to Dallas, Texas: Houston, Texas or Portland, Maine?"),
        (("west", "Reno", "Fresno, CA"), "Which city is further west, Reno, Nevada or Fresno, California?"),
    ],
)
def test_the_papers_wording(question, text):
    assert PROMPTS["paper"].word(make_question(*question), 0).text == text


@pytest.mark.parametrize("question", [DIRECTION, CLOSER])
def test_repeats_put_every_option_in_every_position(question):
    question = make_question(*question)
    wordings = [PROMPTS["choice"].word(question, repeat) for repeat in range(4)]
    placed = Counter(pair for wording in wordings for pair in enumerate(wording.order))
    assert len(placed) == len(question.kind.options) ** 2
    assert len(set(placed.values())) == 1
    for wording in wordings:
        assert wording.choices == tuple(map(question.words, wording.order))
        assert "; ".join(wording.choices) in wording.text


def test_the_question_itself_follows_the_order():
    wording = PROMPTS["paper"].word(make_question(*CLOSER), 1)
    assert wording.text.endswith("Portland, Maine or Houston, Texas?")
    assert (wording.order, wording.choices) == (("b", "a"), ())
    assert PROMPTS["paper"].word(make_question(*DIRECTION), 1).order == ()


def test_bare_names_only_where_they_are_unambiguous():
    assert "from Portland, Oregon to Toronto?" in PROMPTS["bare"].word(make_question(*DIRECTION), 0).text


def test_coordinates_are_supplied():
    assert (
        "Toronto, Ontario is at 43.71°N, 79.40°W."
        in PROMPTS["coordinates"].word(make_question(*DIRECTION), 0).text
    )


def test_own_template_and_braces_in_names():
    prompt = find_prompt("template:{{Be brief}} {question}")
    assert prompt.word(make_question("locate", "{a}@1,2"), 0).text == (
        "{Be brief} What are the latitude and longitude of {a}?"
    )


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("terse", "not a prompt"),
        ("template:{options}", "needs the placeholder"),
        ("template:{question} {city}", "city"),
        ("template:{question.__class__}", "not exactly one of"),
        ("template:{question:>99999999}", "not exactly one of"),
        ("template:{question} {", "unmatched brace"),
    ],
)
def test_bad_prompts(name, cause):
    with pytest.raises(QuestionError, match=cause):
        find_prompt(name)


def test_people_are_asked_which_city_only_of_cities():
    lake = make_question("east", "Harper Lake@35.03,-117.29", "Reno")
    assert lake.text == "Which place is further east, Harper Lake or Reno, Nevada?"
    assert make_question("east", "Fresno, CA", "Reno").text.startswith("Which city is further east")


def test_a_bare_name_keeps_its_brackets_whole():
    church = make_question("east", "St. Raymond (Joliet, Illinois), IL@41.53,-88.1", "Reno")
    assert church.statement() == "St. Raymond (Joliet, Illinois) lies further east than Reno"
