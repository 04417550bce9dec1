"""Quick commands stay quick by what they do not import. benchmarks/start_up.py times them."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "command", [["truth", "direction", "Portland, OR", "Toronto"], ["runs"]], ids=lambda c: c[0]
)
def test_a_quick_command_does_without_pandas(command):
    python = [sys.executable, "-X", "importtime", "-m", "geobias"]
    done = subprocess.run([*python, *command], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"pandas", "scipy", "streamlit"}
    assert ("pyproj" in imported) == (command[0] == "truth")
