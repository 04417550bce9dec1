"""Which local model, asked in which way, knows some geography? The bar is 80% on easy questions.

python -m benchmarks.bake_off choose MODEL... [--ways WAY...] [--questions 48]
python -m benchmarks.bake_off report MODEL... [--ways WAY...] [--study easy famous]

The method. `choose` puts every way to every model on one half of the easy questions. The best then go to
`report`, on the other half and on half of `famous`, and only that figure is held against the bar. Each
question is asked once, and an unreadable reply is wrong. Free replies are written at temperature 0. Ways that
hold the model to its options are also given at temperature 1, geobias's default, as the mean probability of
the truth. `yes-no` has no wording for directions, so it cannot be the default. Answers are kept in the cache
folder, so a second run only prints. A model is `hf:REPO`, or `int4:REPO` or `int8:REPO` (see onnx_engine.py).
"""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from benchmarks.bake_off_questions import easy_halves, examples, famous_halves
from benchmarks.local_model import open_engine
from geobias.models.local.choosing import LEAD_IN
from geobias.paths import cache_dir
from geobias.questions.kinds import Outcome
from geobias.questions.prompts import Wording, find_prompt
from geobias.questions.question import Question
from geobias.questions.scoring import score_reply
from geobias.terminal.shell import show_table

if TYPE_CHECKING:
    from geobias.models.local.engine import Engine

_BATCH = 16


def _worded(prompt: str, question: Question, turn: int = 0) -> Wording:
    return find_prompt(prompt).word(question, turn)


def _after_examples(question: Question) -> Wording:
    shown = [
        f"{_worded('choice', example).text}\n{LEAD_IN} {example.words(example.truth.reading)}\n\n"
        for example in examples(question.kind.name)
    ]
    wording = _worded("choice", question)
    return replace(wording, text="".join(shown) + wording.text)


WAYS: dict[str, tuple[Callable[[Question], Wording], int]] = {
    "choice": (partial(_worded, "choice"), 0),
    "yes-no": (partial(_worded, "yes-no"), 0),
    "examples": (_after_examples, 0),
    "sentence": (partial(_worded, "template:{question} Answer in one short sentence."), 40),
    "coordinates": (
        partial(
            _worded,
            "template:{question}\nFirst give each city's latitude and longitude, one short line each. "
            "Then answer in one short sentence.",
        ),
        130,
    ),
}
"""How each way words a question, and the cap on its free reply in tokens: 0 holds it to the options."""


def _is_right(question: Question, wording: Wording, text: str, finish: str = "stop") -> bool:
    return score_reply(question, text, finish, ",".join(wording.order)).outcome == Outcome.CORRECT


def _answers(way: str, questions: list[Question], engine: "Engine") -> list[dict[str, Any]]:
    word, cap = WAYS[way]
    wordings, started = list(map(word, questions)), time.process_time()
    found: list[dict[str, Any]] = []
    if cap:
        replies = engine.generate([w.text for w in wordings], [0] * len(wordings), 0, cap, lambda: False)
        found = [{"text": reply.text, "finish": reply.finish} for reply in replies]
    else:
        for wording in wordings:
            shares = engine.score_options(wording.text, wording.choices).distribution.probabilities
            found.append({"text": wording.choices[np.argmax(shares)], "finish": "stop", "shares": shares})
    seconds = (time.process_time() - started) / len(questions)
    return [answer | {"prompt": w.text, "cpu": seconds} for answer, w in zip(found, wordings, strict=True)]


def _scored(model: str, way: str, questions: list[Question]) -> pd.DataFrame:
    """A row for each question, asking those that the cache lacks."""
    word = WAYS[way][0]
    questions = [q for q in questions if way != "yes-no" or q.kind.yes_no_wordings]
    path = cache_dir() / "bake-off" / f"{model.replace('/', '--').replace(':', '-')}-{way}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    kept = {answer["prompt"]: answer for answer in map(json.loads, path.read_text("utf-8").splitlines())}
    # Questions of one kind start alike, and the engine reads a shared start once.
    wanted = sorted((q for q in questions if word(q).text not in kept), key=lambda q: word(q).text)
    for start in range(0, len(wanted), _BATCH):
        answers = _answers(way, wanted[start : start + _BATCH], open_engine(model))
        kept |= {answer["prompt"]: answer for answer in answers}
        with path.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(answer) + "\n" for answer in answers)
    rows = []
    for question in questions:
        wording = word(question)
        answer = kept[wording.text]
        truths = [_is_right(question, wording, choice) for choice in wording.choices]
        rows.append(
            {
                "kind": question.kind.name if question.kind.name in ("direction", "closer") else "further",
                "right": _is_right(question, wording, answer["text"], answer["finish"]),
                "sampled": np.dot(truths, answer["shares"]) if "shares" in answer else np.nan,
                "cpu": answer["cpu"],
                "text": answer["text"],
            }
        )
    return pd.DataFrame(rows)


def _percent(share: float) -> str:
    return "" if np.isnan(share) else f"{share:.0%}"


def _summary(model: str, way: str, questions: list[Question]) -> list[object]:
    rows, unquantised = _scored(model, way, questions), f"hf:{model.partition(':')[2]}"
    same = np.nan if model == unquantised else (rows == _scored(unquantised, way, questions))["text"].mean()
    low, high = binomtest(int(rows["right"].sum()), len(rows)).proportion_ci(method="wilson")
    kinds = rows.groupby("kind")["right"].mean().reindex(["direction", "closer", "further"])
    right = f"{rows['right'].mean():.0%} ({low:.0%} to {high:.0%})"
    return [
        len(rows),
        right,
        *map(_percent, [rows["sampled"].mean(), *kinds, same]),
        f"{rows['cpu'].mean():.1f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("half", choices=["choose", "report"])
    parser.add_argument("models", nargs="+")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--study", nargs="+", choices=["easy", "famous"], default=["easy"])
    parser.add_argument("--questions", type=int, help="the first so many of the half; by default all")
    given = parser.parse_args()
    table = []
    for model in given.models:
        for study in given.study:
            halves = easy_halves() if study == "easy" else famous_halves()
            questions = halves[given.half == "report"][: given.questions]
            table += [[model, study, way, *_summary(model, way, questions)] for way in given.ways]
    columns = ["n", "right", "at 1", "direction", "closer", "further", "same as hf:", "CPU s each"]
    show_table(["model", "study", "way", *columns], table)


if __name__ == "__main__":
    main()
