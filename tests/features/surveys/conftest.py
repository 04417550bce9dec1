import csv
import json

import pytest

from geobias.features.surveys.questionnaire import study_entries
from geobias.studies.catalog import load_study

STUDY = """kind,a,b,bias,role,tag
west,"Reno, NV","San Diego, CA",hierarchical,trap,famous
direction,"Portland, OR",Toronto,hierarchical,trap,
distance,Paris,Rome,,,
"""
QUALTRICS = [
    ("StartDate", "Start Date"), ("Status", "Response Type"), ("IPAddress", "IP Address"),
    ("Duration (in seconds)", "Duration (in seconds)"), ("Finished", "Finished"),
    ("ResponseId", "Response ID"),
    ("RecipientLastName", "Recipient Last Name"), ("RecipientEmail", "Recipient Email"),
    ("LocationLatitude", "Location Latitude"), ("LocationLongitude", "Location Longitude"),
]  # fmt: skip


@pytest.fixture
def study(tmp_path):
    (path := tmp_path / "study.csv").write_text(STUDY)
    return path


@pytest.fixture
def entries(study):
    """West, direction and distance."""
    return list(study_entries(load_study(study)).values())


@pytest.fixture
def save(tmp_path):
    def save(rows, name="responses.csv", encoding="utf-8", **dialect):
        with (tmp_path / name).open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows(rows)
        return tmp_path / name

    return save


@pytest.fixture
def qualtrics(entries):
    """Three header rows, then a preview, a whole response, an unfinished one and an empty one."""
    columns = [*QUALTRICS, *((entry.id, entry.as_asked(False)[0]) for entry in entries)]
    columns += [(f"{entries[0].id}_confidence", "How sure are you?"), ("Q9", "Home town"), ("role", "role")]

    def row(status, finished, id_, *cells):
        who = ["Secretname", "secret@example.org", "52.1234", "4.3456"]
        return ["2026-01-02 10:00:00", status, "192.0.2.7", "120", finished, id_, *who, *cells]

    return [
        *map(list, zip(*columns, strict=True)),
        [json.dumps({"ImportId": name}) for name, _ in columns],
        row("Survey Preview", "True", "R_0", "Reno, Nevada", "southeast", "1", "5", "Test", ""),
        row(
            "IP Address", "True", "R_1", "San Diego, California", "southeast", "1100", "4", "Köln", "student"
        ),
        row("IP Address", "False", "R_2", "Reno, Nevada", "-99", "", "2", "Bonn", "teacher"),
        row("IP Address", "False", "R_3", "", "", "", "", "", ""),
    ]
