"""The command line. Each module in `commands` adds its own commands to `app`."""

import importlib
import pkgutil

import typer

from geobias.cli import commands
from geobias.cli.shell import app, say
from geobias.errors import GeobiasError


def load_commands() -> typer.Typer:
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    return app


def main() -> None:
    try:
        load_commands()(prog_name="geobias")
    except GeobiasError as error:
        say(f"Error: {error}")
        raise SystemExit(1) from None
