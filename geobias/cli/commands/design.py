"""`geobias design`."""

from pathlib import Path
from typing import Annotated

import typer

from geobias.terminal.shell import DesignSeedOption, RegionsOption, app, say, show_table


@app.command()
def design(
    bias: Annotated[str, typer.Option(metavar="B", help="hierarchical, proximity, rotation or alignment.")],
    region: RegionsOption,
    pairs: Annotated[int, typer.Option(metavar="N", help="How many pairs of a trap and its control.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The study file to write.")],
    seed: DesignSeedOption = 0,
) -> None:
    """Design a study of matched traps and controls, and print its balance."""
    from geobias.studies import designer
    from geobias.studies.designer.balance import balance_table, city_sentence
    from geobias.studies.files import write_study
    from geobias.words.power import power_sentence

    study = designer.design(bias, region, pairs, seed)
    write_study(study, output)
    balance = balance_table(study)
    show_table(balance.columns, balance.to_numpy())
    say(f"Wrote {output}: {study.description}.\n{city_sentence(study)}\n{power_sentence(study)}")
