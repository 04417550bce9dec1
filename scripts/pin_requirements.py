"""Write requirements.txt: the installed version of everything that geobias needs without its extras.

python scripts/pin_requirements.py
"""

import tomllib
from importlib.metadata import requires, version

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from geobias.paths import APP_ROOT

HEADER = (
    "# The versions that geobias is tested with, without PyTorch. Written by scripts/pin_requirements.py.\n"
)


def needed(lines: list[str], extras: set[str], seen: set[tuple[str, frozenset[str]]]) -> set[str]:
    """The names in these requirement lines that apply here, and all that those need in turn."""
    for requirement in map(Requirement, lines):
        applies = not requirement.marker or any(
            requirement.marker.evaluate({"extra": e}) for e in {"", *extras}
        )
        entry = canonicalize_name(requirement.name), frozenset(requirement.extras)
        if applies and entry not in seen:
            seen.add(entry)
            needed(requires(requirement.name) or [], requirement.extras, seen)
    return {name for name, _ in seen}


if __name__ == "__main__":
    project = tomllib.loads((APP_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pins = [f"{name}=={version(name)}\n" for name in sorted(needed(project["dependencies"], set(), set()))]
    (APP_ROOT / "requirements.txt").write_text(HEADER + "".join(pins), "utf-8")
