import csv

import pytest

from geobias.files.exporting import export_run
from geobias.tabular.reading import read_rows


@pytest.fixture
def write(tmp_path):
    """Writes text, or a list of dicts as CSV, to a file, and gives its path."""

    def write(content, name="file.csv", encoding="utf-8"):
        with (tmp_path / name).open("w", encoding=encoding, newline="") as file:
            if isinstance(content, str):
                file.write(content)
            else:
                writer = csv.DictWriter(file, list({column: 0 for row in content for column in row}))
                writer.writeheader()
                writer.writerows(content)
        return tmp_path / name

    return write


@pytest.fixture
def exported(tmp_path):
    """A run's rows, as text."""

    def exported(run):
        export_run(run, path := tmp_path / "exported.jsonl")
        return list(read_rows(path, ["run"], dict))

    return exported
