"""The parts of a report that only some runs have, the same in the terminal and in HTML."""

from typing import NamedTuple

import pandas as pd

from geobias.features.results import explanations, robustness_words, tables
from geobias.features.results.comparisons import family_note
from geobias.features.results.findings import Findings
from geobias.features.results.robustness import Robustness


class Section(NamedTuple):
    """A table between a `lead` and a `note`. One on conditions also has their `picture`."""

    title: str
    table: pd.DataFrame
    lead: str = ""
    note: str = ""
    picture: Robustness | None = None


def comparison_sections(findings: Findings, comparisons: pd.DataFrame) -> list[Section]:
    """One for each couple in rows of `Findings.comparisons`."""
    couples = comparisons.groupby(["first_label", "second_label"], sort=False) if len(comparisons) else ()
    return [
        Section(
            f"First: {one}\nSecond: {other}",
            tables.comparison_table(rows),
            family_note(findings, rows.iloc[0]),
        )
        for (one, other), rows in couples
    ]


def _pictures(findings: Findings) -> list[Section]:
    return [
        Section(
            f"{view.model}: {robustness_words.sentence(view)}",
            robustness_words.robustness_table(view),
            robustness_words.lead(view),
            robustness_words.note(view),
            view,
        )
        for view in findings.robustness
    ]


def group_tables(groups: Findings) -> list[Section]:
    found = {
        "The gap by group": tables.gap_table(groups),
        "The pull by group": tables.pull_table(groups),
        "Angular error by group": tables.angle_table(groups),
        "Accuracy by group": tables.accuracy_table(groups),
    }
    return [Section(title, table) for title, table in found.items() if len(table)]


def sections(findings: Findings) -> list[Section]:
    """The planned contrast, the conditions, the angular error and the groups, where there are any."""
    found = [*comparison_sections(findings, findings.planned_comparisons), *_pictures(findings)]
    if findings.named_contrast and not len(findings.planned_comparisons):
        lead = f"The planned contrast, {findings.named_contrast}, finds no two conditions to compare."
        found.insert(0, Section("Planned contrast", pd.DataFrame(), lead))
    if len(findings.angles):
        found.append(Section("Angular error", tables.angle_table(findings), note=explanations.ANGLES))
    if groups := findings.groups:
        found.append(Section(f"By {groups.by}", pd.DataFrame(), explanations.GROUPS))
        found += [*_pictures(groups), *group_tables(groups)]
    return found
