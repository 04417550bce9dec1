"""The main table as LaTeX, for a document that loads booktabs."""

import math
from collections.abc import Callable
from typing import Any

import pandas as pd

from geobias.features.results.caveats import run_caveats
from geobias.features.results.findings import Findings
from geobias.features.results.main_table import measures_in, shown_rows, source_note
from geobias.words.numbers import MISSING

_ESCAPES = str.maketrans(
    {special: f"\\{special}" for special in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}"}
    # After the end of a row or a rule, LaTeX would take these for its options.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
    | {"−": "$-$", "–": "--", "“": "``", "”": "''", "…": r"\dots{}", "·": r"$\cdot$"}
)
_LONGEST_UNWRAPPED = 28
_MEANINGS = {
    "gap": "The gap is accuracy on controls minus accuracy on traps, in percentage points.",
    "pull": "The pull is the per cent of the way from the true map to the shortcut's.",
}
_INTERVALS = "In brackets are unadjusted 95% intervals; p is after Holm's correction."


def escaped(text: str) -> str:
    """Text that LaTeX prints as it stands, on one line."""
    return "".join(filter(str.isprintable, " ".join(text.split()))).translate(_ESCAPES)


def _p(value: float) -> str:
    return MISSING if math.isnan(value) else "< 0.001" if value < 0.001 else f"{value:.3f}"


def _whole(value: Any, scale: int = 1) -> str:
    return MISSING if pd.isna(value) else f"{value * scale:,.0f}"


_COLUMNS: dict[str, list[tuple[str, Callable[[Any], str]]]] = {
    "gap": [
        ("Pairs", lambda row: _whole(row.pairs)),
        ("Controls", lambda row: _whole(row.control_accuracy, 100)),
        ("Traps", lambda row: _whole(row.trap_accuracy, 100)),
        ("Gap", lambda row: row.gap_text),
        ("$p$", lambda row: _p(row.gap_p_adjusted)),
    ],
    "pull": [("Pull", lambda row: row.pull_text), ("$p$", lambda row: _p(row.pull_p_adjusted))],
}
_QUESTIONS: tuple[str, Callable[[Any], str]] = ("Questions", lambda row: _whole(row.pull_questions))


def _line(*cells: str) -> str:
    return " & ".join(cells) + r" \\"


def latex_table(findings: Findings) -> str:
    """A `table` with its caption, which says whose answers they are. One too wide shrinks to the line."""
    rows = shown_rows(findings)
    measures = measures_in(rows)
    columns = [_QUESTIONS] * ("gap" not in measures) + [c for name in measures for c in _COLUMNS[name]]
    is_long = rows["label"].str.len().max() > _LONGEST_UNWRAPPED
    first, start = ("p{12em}", r"\raggedright\hangindent=1em ") if is_long else ("l", "")
    body = []
    for heading, group in rows.groupby("heading", sort=False):
        body += [
            r"\midrule",
            _line(rf"\multicolumn{{{len(columns) + 2}}}{{l}}{{\emph{{{escaped(heading)}}}}}"),
        ]
        body += [
            start + _line(*map(escaped, [row.label, *(cell(row) for _, cell in columns), row.verdict_text]))
            for row in group.itertuples()
        ]
    rates = ["Controls and traps give the per cent answered right."] * ("gap" in measures)
    caption = [*rates, *(_MEANINGS[name] for name in measures), _INTERVALS, source_note(findings)]
    lines = [
        r"% Needs \usepackage{booktabs,graphicx} and \usepackage[T1]{fontenc}.",
        r"\begin{table}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{escaped(' '.join([*caption, *run_caveats(findings.runs)]))}}}",
        r"\label{tab:geobias}\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{first}{'r' * len(columns)}l}}",
        r"\toprule",
        _line("Answers of", *(title for title, _ in columns), "Verdict"),
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
