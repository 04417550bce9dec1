"""Peak memory of `geobias run`, report included, as a run grows. Target: flat, and under 300 MB."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.loopback import MODEL, measure, provider, study_of
from geobias.studies.files import write_study

COMMAND = [sys.executable, "-m", "geobias", "run", "study.csv", "-m", f"openai:{MODEL}", "--concurrency", 64]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--repeats", type=int, help="grow the study, with this many repeats of each question")
    parser.add_argument("--questions", type=int, default=200, help="or else grow the repeats of this many")
    options = parser.parse_args()
    print(f"{'answers':>9}{'questions':>11}{'peak MB':>9}{'seconds':>9}")
    with TemporaryDirectory() as scratch, provider(latency=0) as env:
        folder = Path(scratch)
        for answers in options.answers:
            questions = answers // options.repeats if options.repeats else options.questions
            repeats = answers // questions
            write_study(study_of(questions), folder / "study.csv")
            used = measure([*COMMAND, "-n", repeats], env | {"GEOBIAS_HOME": str(answers)}, folder)
            print(
                f"{questions * repeats:9,}{questions:11,}{used.peak_mb:9.0f}{used.seconds:9.0f}", flush=True
            )


if __name__ == "__main__":
    main()
