"""How often the verdict cries wolf, and how often it finds a planted bias. All respondents are simulations.

    python -m benchmarks.calibration [--respondents 400] [--pairs 200] [--designs 4]

An alarm is a 95% interval that leaves out zero, on either side. "Found" is the verdict "bias found", which
only a gap in the bias's direction can earn.
"""

import argparse

from geobias.models.simulated import BLUR_KM
from geobias.studies.designer import design
from geobias.terminal.shell import show_table
from harness.calibration import HAZY_KM, simulated_verdicts

SETTINGS = [
    ("hierarchical", ["US"]),
    ("hierarchical", ["world"]),
    ("proximity", ["US"]),
    ("proximity", ["world"]),
    ("rotation", ["world"]),
    ("alignment", ["Europe", "US"]),
]
STRENGTHS = (0.2, 0.33)


def _row(bias: str, regions: list[str], options: argparse.Namespace) -> list[str]:
    studies = [design(bias, regions, options.pairs, seed).items for seed in range(options.designs)]
    fewer = max(options.designs, options.respondents // 4)
    blurred = simulated_verdicts(studies, "blurred", options.respondents)
    hazy = simulated_verdicts(studies, f"blurred@{HAZY_KM}", options.respondents)
    planted = [simulated_verdicts(studies, f"{bias}@{strength}", fewer) for strength in STRENGTHS]
    return [
        bias,
        " + ".join(regions),
        *(f"{rows['alarm'].mean():.1%} ({rows['found'].mean():.1%})" for rows in (blurred, hazy)),
        *(f"{rows['found'].mean():.0%} ({rows['effect'].mean() * 100:+.0f})" for rows in planted),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--respondents", type=int, default=400, help="blurred; a quarter as many are biased")
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--designs", type=int, default=4, help="studies, with seeds from 0, that share them")
    options = parser.parse_args()
    print(f"{options.pairs} pairs. Blurred maps: alarms (found), of {options.respondents}; target 2% to 8%.")
    print(f"Planted bias: found (mean gap in points), of {options.respondents // 4}; target 90%.")
    blurs = [f"blur {km} km" for km in (BLUR_KM, HAZY_KM)]
    header = ["bias", "regions", *blurs, *(f"strength {strength}" for strength in STRENGTHS)]
    show_table(header, [_row(bias, regions, options) for bias, regions in SETTINGS])


if __name__ == "__main__":
    main()
