"""Ship one of your runs as assets/recordings/NAME.jsonl.gz, with its replies read by today's reader.

python scripts/ship_recording.py RUN NAME [--title "The paper's questions"]
"""

import argparse
import sys

from geobias.errors import GeobiasError
from geobias.runs.recordings import ship_recording
from geobias.store.database import open_database
from geobias.store.runs import get_run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a run's number or name")
    parser.add_argument("name", help="what users type to get it: small letters, digits and hyphens")
    parser.add_argument("--title", default="", help="what lists show; by default the run's name or study")
    arguments = parser.parse_args()
    try:
        path = ship_recording(get_run(open_database(), arguments.run), arguments.name, arguments.title)
    except GeobiasError as error:
        sys.exit(f"Error: {error}")
    print(f"Wrote {path} ({path.stat().st_size / 1000:,.0f} kB).")


if __name__ == "__main__":
    main()
