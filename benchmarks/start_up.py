"""How long the quick commands take, against a Python that only imports pandas.

python -m benchmarks.start_up
"""

import os
import subprocess
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

from geobias.terminal.shell import show_table

_BASELINE = "import pandas"
_PROGRAMS = {
    _BASELINE: ["-c", _BASELINE],
    "geobias truth": ["-m", "geobias", "truth", "direction", "Portland, OR", "Toronto"],
    "geobias runs": ["-m", "geobias", "runs"],
}
_STORED_RUNS, _ROUNDS = 3, 11


def _seconds(arguments: list[str], environment: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    with TemporaryDirectory() as home:
        # An installed geobias has its bytecode, as pandas does.
        environment = {**os.environ, "GEOBIAS_HOME": home, "PYTHONDONTWRITEBYTECODE": ""}
        for _ in range(_STORED_RUNS):
            _seconds(["-m", "geobias", "run", "paper", "-m", "sim:hierarchical"], environment)
        rounds = [{name: _seconds(p, environment) for name, p in _PROGRAMS.items()} for _ in range(_ROUNDS)]
    times = {name: median(each[name] for each in rounds) for name in _PROGRAMS}
    rows = [(name, f"{seconds:.2f}", f"{seconds / times[_BASELINE]:.2f}") for name, seconds in times.items()]
    show_table(["", f"median s of {_ROUNDS}", "against pandas"], rows)


if __name__ == "__main__":
    main()
