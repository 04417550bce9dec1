import json
import subprocess
import sys
from pathlib import Path


def test_a_kind_defined_in_one_place_is_asked_reported_mapped_and_voted_on():
    command = [sys.executable, "-m", "tests.questions.added_kinds"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    two_places, new_form = json.loads(done.stdout)
    assert two_places == {
        "accuracy": [0.5],
        "headline": "2 of 4 simulated answers pick Oslo, but Lima is nearer it than Oslo.",
        "map": ["✗ Oslo\npicked by 2 of 4", "✓ Lima\npicked by 2 of 4"],
        "blank map": ["Oslo"],
        "bars": [0.5, 0.5],
        "simulated": ["b", "b"],
        "read": ["b", ""],
        "quiz": [["Oslo, Norway", "Lima, Peru"], "correct"],
    }
    assert new_form == {
        "accuracy": [0.5],
        "headline": "2 of 4 simulated answers pick northern, but Lima is in the southern hemisphere.",
        "map": ["Lima"],
        "blank map": [],
        "bars": [0.5, 0.5],
        "simulated": ["southern", "southern"],
        "read": ["", "southern"],
        "quiz": [["northern", "southern"], "correct"],
    }
