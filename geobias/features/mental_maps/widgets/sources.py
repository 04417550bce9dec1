"""Where the Mental map page gets its findings: a run, or the simulation. Fits are kept between reruns."""

import tempfile
from pathlib import Path

import streamlit as st

from geobias.features.mental_maps.maps import MAPPED_KINDS, Finding, mental_maps
from geobias.features.mental_maps.study import mental_study
from geobias.runs.spec import RunSpec
from geobias.runs.starting import start_run
from geobias.store.database import open_database
from geobias.store.freshness import answers_stamp
from geobias.store.queries import tallies
from geobias.store.runs import Run, runs_holding
from geobias.store.tables import questions
from geobias.widgets.run_picker import visible_databases

RECORDING = "recorded-map"
SIMULATION_NOTE = (
    "Simulation, not a language model: both respondents have each city some 60 km out, and sim:proximity "
    "also has it pulled halfway to the centre of its state."
)


def mappable_runs() -> list[Run]:
    """The runs that ask for positions or distances."""
    return [run for db in visible_databases() for run in runs_holding(db, questions.c.kind.in_(MAPPED_KINDS))]


@st.cache_resource(max_entries=12, show_spinner="Fitting the maps…")
def _fitted(stamp: tuple[object, ...], _run: Run) -> list[Finding]:
    return mental_maps(tallies(_run))


def run_findings(run: Run) -> list[Finding]:
    """The run's mental maps, which are fitted again only when its answers or readings change."""
    return _fitted(answers_stamp(run), run)


@st.cache_resource(show_spinner="Asking the simulated respondents…")
def simulated_findings() -> list[Finding]:
    """A real run of two simulated respondents, in a database that is thrown away."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        db = open_database(Path(folder) / "simulation.sqlite")
        spec = RunSpec(mental_study(["US"], 45), ["sim:proximity", "sim:blurred"], repeats=1)
        job = start_run(spec, db=db)
        job.result()
        counts = tallies(job.run)
        db.dispose()
    return mental_maps(counts.assign(run="simulation"))
