"""Whether a mitigation lessens a bias: the change on traps, on controls and in the gap, pair by pair."""

from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from geobias.errors import GeobiasError
from geobias.questions.prompts import PROMPTS
from geobias.stats.accuracy import accuracy, rate, spread_outcomes
from geobias.stats.compare import compare, judged_together
from geobias.stats.scopes import SIDES, TOPIC
from geobias.words.labels import condition_labels, short_prompt
from geobias.words.numbers import bounds, percent, signed_points
from geobias.words.topics import MEASURES, topic_title

CHANGES = ("trap", "control", "gap")
_WORTH_A_WARNING = 0.05
_RESPONDENT = ["model", "settings", "source"]


class Judgement(Enum):
    HELPS = "Helps on traps"
    SPOILS = "Closes the gap by spoiling the controls"
    MAY_SPOIL = "May be spoiling the controls"
    HARMS = "Does harm"
    CONTROLS_ONLY = "Helps on controls only"
    UNCLEAR = "No clear change"
    TOO_FEW = "Too few questions"
    NO_GAP = "No traps with controls"


def _judgement(rows: pd.DataFrame) -> Judgement:
    """`rows` are one mitigation's on one bias. A narrower gap is never good news by itself."""
    measured: dict[str, Any] = {row.measure: row for row in rows.itertuples()}
    if "gap" not in measured:
        return Judgement.NO_GAP
    trap, control, gap = (measured[measure] for measure in CHANGES)
    if control.differs and control.difference < 0:
        return Judgement.SPOILS if gap.difference < 0 else Judgement.HARMS
    if trap.differs and trap.difference < 0:
        return Judgement.HARMS
    if gap.difference <= -_WORTH_A_WARNING and -control.difference >= trap.difference:
        return Judgement.MAY_SPOIL
    if trap.differs:
        return Judgement.HELPS
    if control.differs:
        return Judgement.CONTROLS_ONLY
    return Judgement.TOO_FEW if np.isnan(trap.ci_low) else Judgement.UNCLEAR


def judge(mitigations: Mapping[str, tuple[pd.DataFrame, pd.DataFrame]]) -> pd.DataFrame:
    """Judge named mitigations, each given as the outcomes of one condition before it and of one after.

    The rows of `compare` for the traps, controls and gap of each bias (or its accuracy, if it has none), with
    the `mitigation` and its `judgement` on that bias. Each measure is corrected over all these rows.
    """
    table = pd.concat(
        [compare(*sides).assign(mitigation=name) for name, sides in mitigations.items()], ignore_index=True
    )
    topic = ["mitigation", *TOPIC]
    table = table[(table["measure"] != "accuracy") | ~table.duplicated(topic, keep=False)]
    if table.empty:
        return table.assign(judgement="")
    table = pd.concat([judged_together(rows) for _, rows in table.groupby("measure")]).sort_index()
    found = [(*name, _judgement(rows).value) for name, rows in table.groupby(topic)]
    return table.merge(pd.DataFrame(found, columns=[*topic, "judgement"]))


def change_words(row: Any) -> str:
    """A row of `judge` as "40% → 75%, +35 (21 to 49)"; the change and its 95% interval are in points."""
    level = signed_points if row.measure == "gap" else percent
    spread = "" if np.isnan(row.ci_low) else f" ({bounds(row.ci_low, row.ci_high)})"
    return f"{level(row.first)} → {level(row.second)}, {signed_points(row.difference)}{spread}"


def usual_baseline(prompts: list[str]) -> str:
    """The prompt that the others are measured against: the first one that is no mitigation."""
    return next((name for name, p in PROMPTS.items() if name in prompts and not p.mitigation), prompts[0])


def respondents(outcomes: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The label and outcomes of each model that answered under several prompts with the same settings."""
    labels = condition_labels(outcomes.assign(prompt="")) if len(outcomes) else pd.Series(dtype=str)
    for label, rows in outcomes.groupby(labels, sort=False):
        if rows["prompt"].nunique() > 1:
            yield str(label), rows


def prompt_costs(outcomes: pd.DataFrame, usage: pd.DataFrame) -> pd.DataFrame:
    """By prompt, for one model: `tokens` an answer (NaN if unknown), and the share of replies `unscored`."""
    counts = (
        accuracy(outcomes, by=()).merge(usage, on=[*_RESPONDENT, "prompt"], how="left").set_index("prompt")
    )
    lost = counts["unreadable"] + counts["refused"]
    tokens = rate(counts["input_tokens"] + counts["output_tokens"], counts["answers"])
    return pd.DataFrame({"tokens": tokens, "unscored": rate(lost, lost + counts["scored"])})


def prompt_changes(outcomes: pd.DataFrame, usage: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """`judge` for one model's prompts against the baseline, with their `prompt_costs`."""
    by_prompt = dict(list(outcomes.groupby("prompt", sort=False)))
    if baseline not in by_prompt:
        raise GeobiasError(
            f'"{baseline}" is not among the prompts: {", ".join(map(short_prompt, by_prompt))}.'
        )
    first = by_prompt.pop(baseline)
    table = judge({prompt: (first, rows) for prompt, rows in by_prompt.items()})
    return table.join(prompt_costs(outcomes, usage), on="mitigation")


def words_table(changes: pd.DataFrame) -> pd.DataFrame:
    """`prompt_changes` in words, a row for each prompt and bias."""
    lines = []
    for (prompt, *topic), rows in changes.groupby(["mitigation", *TOPIC], sort=False):
        first, words = rows.iloc[0], {row.measure: change_words(row) for row in rows.itertuples()}
        if "accuracy" not in words:
            lines.append(
                {
                    "Prompt": short_prompt(prompt),
                    "Bias": topic_title(*topic),
                    **{MEASURES[measure]: words.get(measure, "–") for measure in CHANGES},
                    "Tokens an answer": "unknown" if np.isnan(first.tokens) else f"{first.tokens:,.0f}",
                    "Unreadable or refused": percent(first.unscored),
                    "Judgement": first.judgement,
                }
            )
    return pd.DataFrame(lines)


def headline(changes: pd.DataFrame) -> str:
    """The finding in the rows of `prompt_changes` on one bias."""
    traps = changes[changes["measure"] == "trap"].sort_values("difference", ascending=False)
    if len(helping := traps[traps["judgement"] == Judgement.HELPS.value]):
        best = helping.iloc[0]
        name, rates = (
            short_prompt(best["mitigation"]),
            f"{percent(best['first'])} to {percent(best['second'])}",
        )
        return f"The “{name}” prompt lifts accuracy on traps from {rates}"
    if len(spoiling := traps[traps["judgement"] == Judgement.SPOILS.value]):
        name = short_prompt(spoiling["mitigation"].iloc[0])
        return f"The “{name}” prompt closes the gap by spoiling the controls"
    if traps["ci_low"].isna().all():
        return "Too few questions to tell whether a prompt helps"
    return "No prompt clearly helps on the traps"


def pair_table(outcomes: pd.DataFrame) -> pd.DataFrame:
    """One model's accuracy on each pair's traps and controls (rows) under each prompt (columns)."""
    rows = spread_outcomes(outcomes[outcomes["role"].isin(SIDES) & (outcomes["pair"] != "")])
    sums = rows.groupby(["pair", "role", "prompt"], sort=False)[["correct", "scored"]].sum()
    return rate(sums["correct"], sums["scored"]).unstack("prompt", sort=False)
