"""Where a tour stands. The address holds it: `/learn?step=reno&stage=truth`, with `tour` and `present`."""

from dataclasses import dataclass

import streamlit as st

from geobias.features.tour.editor import edit_tour, visible_tours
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
    return Position(tour, step, stage if stage in step.stages else "guess", address.get("present") == "1")


def go_to(step: Step, stage: str) -> None:
    address.update(step=step.id, stage=stage)


def _move(by: int) -> None:
    # Read afresh: a quick second press of a clicker arrives before the page is drawn again.
    if screen := read_position().neighbour(by):
        go_to(*screen)


def _choose_tour() -> None:
    address.replace(tour=st.session_state["tour_choice"])


def _tour_menu(position: Position) -> None:
    tours = visible_tours()
    with st.popover("Steps", icon=":material/list:"):
        if len(tours) > 1:
            st.session_state["tour_choice"] = position.tour.name
            st.selectbox("Tour", list(tours), key="tour_choice", on_change=_choose_tour)
        steps = {step.id: step for step in position.steps}
        st.session_state["tour_step"] = position.step.id
        st.radio(
            "Go to",
            list(steps),
            format_func=lambda step_id: plain(steps[step_id].item.question.title),
            key="tour_step",
            on_change=lambda: go_to(steps[st.session_state["tour_step"]], "guess"),
        )
        if position.tour.name == BUILT_IN_TOUR:
            st.caption("To make a tour of your own, press “Add to tour” on Explore.")
        else:
            with st.expander("Change this tour"):
                edit_tour(position.tour)


_NEXT_LABELS = {
    "guess": "Next question",
    "truth": "Reveal",
    "shortcut": "Why?",
    "models": "And models?",
    "twist": "A twist",
}


def tour_buttons(position: Position) -> None:
    """Back and Next, which arrow keys and clickers press too (see page.js), and the ways in and out."""
    following = position.neighbour(+1)
    st.button(
        "Back",
        "step-back",
        on_click=_move,
        args=(-1,),
        disabled=not position.neighbour(-1),
        icon=":material/arrow_back:",
    )
    st.button(
        _NEXT_LABELS[following[1]] if following else "The end",
        "step-next",
        on_click=_move,
        args=(+1,),
        disabled=not following,
        type="primary",
        icon=":material/arrow_forward:",
        icon_position="right",
    )
    st.space("stretch")
    if position.presenting:
        st.button("Leave", "step-leave", on_click=address.update, kwargs={"present": ""}, type="tertiary")
    else:
        _tour_menu(position)
        st.button(
            "Present",
            "tour_present",
            on_click=address.update,
            kwargs={"present": "1"},
            icon=":material/co_present:",
            help="Large type and no clutter. Arrow keys or a clicker step; Esc leaves.",
        )
