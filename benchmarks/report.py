"""How long `geobias report -o` and a package take on 10,000 simulated answers, each as a whole process.

    python -m benchmarks.report

The target for the HTML report is 5 s. Each time is the median of three. The baseline only imports the
libraries that any such report needs.
"""

import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.loopback import measure, own_environment
from geobias.paths import APP_ROOT
from geobias.terminal.shell import show_table

MODELS = ("blurred", "hierarchical@0.1", "hierarchical@0.3", "hierarchical@1", "proximity@0.2")
_BASELINE = "import pandas, sqlalchemy, scipy.optimize, plotly.graph_objects, matplotlib.figure"
_STEPS = (
    "report 1 -o report.html",
    "report 1 -o table.tex -o figure.pdf",
    "export 1 -o all.zip",
    "import all.zip",
)


def main() -> None:
    environment = own_environment() | {"GEOBIAS_HOME": "home", "PYTHONPATH": str(APP_ROOT)}
    geobias = [sys.executable, "-m", "geobias"]
    commands = {"the libraries alone": [sys.executable, "-c", _BASELINE]}
    commands |= {step: [*geobias, *step.split()] for step in _STEPS}
    rows = []
    with TemporaryDirectory() as scratch:
        models = [f"--model=sim:{model}" for model in MODELS]
        measure([*geobias, "run", "hierarchical", *models, "-n", 10], environment, Path(scratch))
        for name, command in commands.items():
            used = [measure(command, environment, Path(scratch)) for _ in range(3)]
            times = ([one.seconds for one in used], [one.cpu_seconds for one in used])
            rows.append([name, *(f"{statistics.median(each):.1f}" for each in times)])
    show_table([f"200 questions, {len(MODELS)} models, 10 repeats", "seconds", "CPU s"], rows)


if __name__ == "__main__":
    main()
