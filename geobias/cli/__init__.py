"""The command line. Each module in `commands` adds its own commands to `app`."""

import importlib
import pkgutil

from geobias.cli import commands
from geobias.cli.shell import app, say
from geobias.errors import GeobiasError


def main() -> None:
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    try:
        app(prog_name="geobias")
    except GeobiasError as error:
        say(f"Error: {error}")
        raise SystemExit(1) from None
