"""What the study `famous` costs, and how often it finds a planted pull and a false one."""

import pandas as pd

from geobias.models.providers import PROVIDERS
from geobias.models.simulated import find_simulation
from geobias.runs.cost import estimate
from geobias.stats.pull import fit_pulls, pulls
from geobias.studies.catalog import load_study
from harness.pull import answers

SEEDS = range(1000, 1200)


def main() -> None:
    study = load_study("famous")
    for model in (provider.example for provider in PROVIDERS.values() if provider.needs_key):
        print(f"{model}: {estimate(study, [model]).sentence}")
    for name in ("hierarchical@0.3", "blurred"):
        respondents = answers(study.items, find_simulation(name), SEEDS).groupby("model")
        table = pd.concat(pulls(fit_pulls(outcomes)) for _, outcomes in respondents)
        for verdict in ("found", "reversed"):
            share = (table["verdict"] == verdict).groupby(table["model"]).any().mean()
            print(f"sim:{name}: {verdict} in either scope for {share:.1%} of {len(SEEDS)} seeds")


if __name__ == "__main__":
    main()
