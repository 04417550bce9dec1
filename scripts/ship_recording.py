"""Ship one of your runs as assets/recordings/NAME.jsonl.gz, with its replies read by today's reader.

python scripts/ship_recording.py RUN NAME [--title "The paper's questions"]
python scripts/ship_recording.py --refresh
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from geobias.errors import GeobiasError
from geobias.files.importing import import_answers
from geobias.files.shipping import ship_recording
from geobias.runs.recordings import FOLDER, SUFFIX
from geobias.store.database import open_database
from geobias.store.runs import get_run


def refresh() -> list[Path]:
    """Read the shipped replies again, after the reader or the columns have changed."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        db = open_database(Path(folder, "scratch.sqlite"))
        files = sorted(FOLDER.glob(f"*{SUFFIX}"))
        return [ship_recording(import_answers(db, file), file.name.removesuffix(SUFFIX)) for file in files]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", nargs="?", help="a run's number or name")
    parser.add_argument("name", nargs="?", help="what users type to get it: small letters, digits, hyphens")
    parser.add_argument("--title", default="", help="what lists show; by default the run's name or study")
    parser.add_argument("--refresh", action="store_true", help=refresh.__doc__)
    given = parser.parse_args()
    if given.refresh == bool(given.name):
        parser.error("give either RUN and NAME, or --refresh")
    try:
        if given.refresh:
            paths = refresh()
        else:
            paths = [ship_recording(get_run(open_database(), given.run), given.name, given.title)]
    except GeobiasError as error:
        sys.exit(f"Error: {error}")
    for path in paths:
        print(f"Wrote {path} ({path.stat().st_size / 1000:,.0f} kB).")


if __name__ == "__main__":
    main()
