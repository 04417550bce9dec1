"""Where a tour stands. The address holds it: `/learn?step=reno&stage=truth`, with `tour` and `present`."""

from dataclasses import dataclass

import streamlit as st

from geobias.features.tour.editor import visible_tours
from geobias.features.tour.steps import BUILT_IN_TOUR, Step, tour_steps
from geobias.studies.study import Study
from geobias.widgets import address
from geobias.widgets.text import plain


@dataclass(frozen=True)
class Position:
    tour: Study
    step: Step
    stage: str
    presenting: bool

    @property
    def steps(self) -> tuple[Step, ...]:
        return tour_steps(self.tour)

    def neighbour(self, by: int) -> tuple[Step, str] | None:
        """The step and stage `by` screens on, or None past either end."""
        screens = [(step, stage) for step in self.steps for stage in step.stages]
        index = screens.index((self.step, self.stage)) + by
        return screens[index] if 0 <= index < len(screens) else None


def read_position() -> Position:
    tours = visible_tours()
    name = address.get("tour", BUILT_IN_TOUR)
    if name not in tours:
        st.warning(f"There is no tour “{plain(name)}” here. This is the built-in one.")
    tour = tours.get(name, tours[BUILT_IN_TOUR])
    steps = tour_steps(tour)
    step = next((step for step in steps if step.id == address.get("step")), steps[0])
    stage = address.get("stage")
    return Position(
        tour, step, stage if stage in step.stages else step.stages[0], address.get("present") == "1"
    )


def go_to(step: Step, stage: str) -> None:
    address.update(step=step.id, stage=stage)
