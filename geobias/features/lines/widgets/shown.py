"""What an address of the Believed line page shows: a run's lines, or a simulation's. Tours keep addresses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from geobias.errors import GeobiasError
from geobias.feature import Address
from geobias.features.lines.anchors import runs_with_lines, share_a_line
from geobias.features.lines.believed import BelievedLine
from geobias.features.lines.figure import line_exhibit
from geobias.features.lines.simulation import illustration
from geobias.features.lines.stored import chosen_lines, first_map
from geobias.features.lines.study import DEFAULT_CITIES, line_study
from geobias.geo.gazetteer import cities_in
from geobias.geo.regions import find_region
from geobias.geo.search import find_place
from geobias.plotting.exhibit import Exhibit
from geobias.store.runs import Run
from geobias.studies.study import Study
from geobias.widgets.run_picker import visible_databases, visible_runs


@dataclass(frozen=True)
class Design:
    """The arguments of a line study, as an address holds them."""

    anchor: str = "Portland, Oregon"
    kind: str = "north"
    regions: tuple[str, ...] = ()

    @classmethod
    def of(cls, address: Address) -> "Design":
        given = {name: address[name][-1] for name in ("anchor", "kind") if address.get(name)}
        return cls(**given, regions=tuple(address.get("region", ())))

    @property
    def address(self) -> dict[str, list[str]]:
        return {"anchor": [self.anchor], "kind": [self.kind], "region": list(self.regions)}

    @property
    def study(self) -> Study:
        return _study(self)

    @property
    def simulation(self) -> str:
        """The bias that shows best: alignment between continents, and otherwise the hierarchical."""
        continents = cities_in(map(find_region, self.regions))["continent"].nunique()
        return "alignment" if continents > 1 else "hierarchical"


EXAMPLES: Mapping[str, Design] = {
    "Portland’s latitude": Design(),
    "New York’s latitude": Design("New York City, New York", "north", ("North America", "Europe")),
    "San Diego’s longitude": Design("San Diego, California", "east", ("US",)),
    "Strasbourg’s longitude": Design("Strasbourg, France", "east"),
}


@lru_cache(maxsize=32)
def _study(design: Design) -> Study:
    return line_study(find_place(design.anchor), design.kind, design.regions, DEFAULT_CITIES)


def line_runs() -> dict[str, Run]:
    """The runs with a line that this browser may see, by ref."""
    found = {db: runs_with_lines(db) for db in visible_databases()}
    return {run.ref: run for run in visible_runs() if run.id in found[run.db]}


def lines_at(address: Address) -> list[BelievedLine]:
    """The lines of the `run` and those `with` it, or of each `model` there. Without a run, a simulation's.

    A class whose address has a design, and no model's line beside its own, gets the simulation's.
    """
    design, runs = Design.of(address), line_runs() if address.get("run") else {}
    if not address.get("run"):
        return [illustration(design.study, design.simulation)]
    if (run := runs.get(ref := address["run"][-1])) is None:
        raise GeobiasError(f"There is no run “{ref[:40]}” with a line here. It may have been deleted.")
    others = [runs[ref] for ref in address.get("with", ()) if ref in runs and share_a_line(run, runs[ref])]
    lines = chosen_lines([run, *others])
    lines = [line for line in lines if line.condition.model in address.get("model", ())] or lines
    if run.origin == "class" and len(lines) == 1 and address.get("anchor"):
        lines.append(illustration(design.study, design.simulation))
    return lines


def on_one_map(lines: Sequence[BelievedLine], address: Address) -> list[BelievedLine]:
    """Those on the true line named in `line`, with the respondent named in `dots` first."""
    named = first_map(sorted(lines, key=lambda line: line.true.name not in address.get("line", ())))
    return sorted(named, key=lambda line: line.label not in address.get("dots", ()))


def exhibit(address: Address) -> Exhibit:
    """The map at an address of this page, for a tour."""
    return line_exhibit(on_one_map(lines_at(address), address))
