"""The Steps menu: choosing a tour and a step, and reordering or removing a saved tour's steps."""

from collections import Counter

import streamlit as st

from geobias.features.tour.editor import visible_tours
from geobias.features.tour.position import Position, go_to, read_position
from geobias.features.tour.saved import save_tour
from geobias.features.tour.steps import BUILT_IN_TOUR, Step
from geobias.store.database import open_database
from geobias.widgets import address
from geobias.widgets.inputs import one_of
from geobias.widgets.once import is_first_press
from geobias.widgets.text import plain


def _by_handle(position: Position) -> dict[str, Step]:
    """The steps under names that stay the same when others move. An older tour may hold a question twice."""
    seen: Counter[str] = Counter()
    handles = {}
    for step in position.steps:
        seen[key := step.item.question.key] += 1
        handles[f"{key}_{seen[key]}"] = step
    return handles


def _change(handle: str, *, remove: bool) -> None:
    """Remove a step or move it earlier, in the tour as it is stored now. The screen keeps its question."""
    position = read_position()
    step, steps = _by_handle(position).get(handle), list(position.steps)
    if step is None or len(steps) == 1 or position.tour.name == BUILT_IN_TOUR or not is_first_press("steps"):
        return
    index = steps.index(step)
    del steps[index]
    if not remove:
        steps.insert(max(index - 1, 0), step)
    save_tour(open_database(), position.tour.name, [step.item for step in steps])
    if position.step in steps:
        address.update(step=str(steps.index(position.step) + 1))
    else:
        address.update(step=str(min(index + 1, len(steps))), stage="guess")


def _delete(name: str) -> None:
    save_tour(open_database(), name, [])
    address.replace()
    st.toast(f"Deleted the tour “{plain(name)}”.")


def _offer_deletion(name: str) -> None:
    """The question takes the button's place, since anything below it could be out of view."""
    place = st.empty()
    if place.button("Delete this tour…", "tour_delete", icon=":material/delete:", type="tertiary"):
        with place.container(horizontal=True, vertical_alignment="center"):
            st.button("Keep it", "tour_keep")
            label = f"Delete “{plain(name)}” for good"
            st.button(label, "tour_delete_confirm", on_click=_delete, args=(name,), type="primary")


def _title(position: Position, step: Step) -> str:
    """Numbered, since Streamlit tells a list's options apart by their labels."""
    return plain(f"{position.steps.index(step) + 1}. {step.name}")


def _edit(position: Position) -> None:
    steps = position.steps
    for handle, step in _by_handle(position).items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(_title(position, step), width="stretch")
            for label, disabled in (("Earlier", step == steps[0]), ("Remove", len(steps) == 1)):
                st.button(
                    label,
                    f"tour_{label.lower()}_{handle}",
                    on_click=_change,
                    args=(handle,),
                    kwargs={"remove": label == "Remove"},
                    disabled=disabled,
                    type="tertiary",
                )
    _offer_deletion(position.tour.name)


def _jump(step_id: str) -> None:
    """A list that has just changed can report an option that it no longer has."""
    if step := next((step for step in read_position().steps if step.id == step_id), None):
        go_to(step, "guess")


def steps_menu(position: Position) -> None:
    tours = visible_tours()
    with st.popover("Steps", icon=":material/list:"):
        if len(tours) > 1:
            names = {name: name for name in tours}
            st.selectbox(
                "Tour",
                **one_of("tour_choice", names, position.tour.name, lambda name: address.replace(tour=name)),
            )
        titles = {step.id: _title(position, step) for step in position.steps}
        st.radio("Go to", **one_of("tour_step", titles, position.step.id, _jump))
        if position.tour.name == BUILT_IN_TOUR:
            st.caption("To make a tour of your own, press “Add to tour” on Explore.")
        else:
            with st.expander("Change this tour"):
                _edit(position)
