"""Choosing a question: by search, by clicks on the map, or from examples. The address holds it."""

import random
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from geobias.errors import GeobiasError, PlaceError, QuestionError, RegionError
from geobias.geo.basemap import Bounds
from geobias.geo.gazetteer import nearest_city, to_place
from geobias.geo.place import Place
from geobias.geo.search import find_place, place_text
from geobias.plotting.scene import Point
from geobias.questions.kinds import KINDS, Kind, find_kind
from geobias.questions.question import Question, make_question
from geobias.studies.paper import paper_rows
from geobias.widgets import address
from geobias.widgets.inputs import one_of, showing
from geobias.widgets.question_view import question_address
from geobias.widgets.text import plain

_FIRST = {"kind": "direction", "a": "Portland, Oregon", "b": "Toronto, Ontario", "x": ""}
_SNAP_KM = 400


@dataclass
class Draft:
    """The question as typed so far. `view` counts the changes after which the map should move to it."""

    texts: dict[str, str] = field(default_factory=lambda: dict(_FIRST))
    address: dict[str, str] = field(default_factory=dict)
    next_slot: str = ""
    view: int = 0
    in_view: Bounds | None = None
    map_sent: bool = False

    @property
    def kind(self) -> Kind:
        return KINDS[self.texts["kind"]]

    @property
    def slot_to_click(self) -> str:
        return self.next_slot if self.next_slot in self.kind.slots else self.kind.slots[0]


def current_draft() -> Draft:
    draft: Draft = st.session_state.setdefault("draft", Draft())
    return draft


def set_question(question: Question) -> None:
    """Put a question in the form, and bring it into view."""
    _type(**question_address(question))
    current_draft().next_slot = ""


def _type(**texts: str) -> None:
    draft = current_draft()
    draft.texts.update(texts)
    draft.view += 1


def _edit(name: str, text: str) -> None:
    _type(**{name: text})
    if name == "kind":
        draft = current_draft()
        draft.next_slot = next((slot for slot in draft.kind.slots if not draft.texts[slot]), "")


def _swap() -> None:
    texts = current_draft().texts
    texts["a"], texts["b"] = texts["b"], texts["a"]


def pick_city(point: Point) -> None:
    """A click on the map fills one place, and the next click the next."""
    draft, city = current_draft(), nearest_city(*point, within_km=_SNAP_KM)
    if city is None:
        st.toast("There is no city near that spot.")
        return
    slots, slot = draft.kind.slots, draft.slot_to_click
    draft.texts[slot] = to_place(city).label
    draft.next_slot = slots[(slots.index(slot) + 1) % len(slots)]


def _find_trap() -> None:
    from geobias.features.explore.traps import find_trap

    try:
        trap = find_trap(current_draft().in_view or (-60, -180, 75, 180), random.randrange(2**31))
    except GeobiasError as error:
        st.toast(plain(error))
    else:
        _type(**question_address(trap.question))
        current_draft().next_slot = ""
        st.session_state["show_shortcut"] = True


def _follow_address(draft: Draft) -> None:
    """Take the question from the address when that is not the one this page wrote: a link, or Back."""
    given = {name: text for name in _FIRST if (text := address.get(name))}
    if given and given != draft.address:
        try:
            kind = find_kind(given.get("kind", _FIRST["kind"]))
        except QuestionError as error:
            st.warning(plain(error))
        else:
            _type(**{**dict.fromkeys(_FIRST, ""), **given, "kind": kind.name})


def _look_up(draft: Draft, slot: str) -> Place | PlaceError | None:
    """A box's place, whose full name then replaces what was typed. None if the box is empty."""
    if not draft.texts[slot].strip():
        return None
    try:
        place = find_place(draft.texts[slot])
    except PlaceError as error:
        return error
    draft.texts[slot] = place_text(place)
    return place


def _place_box(draft: Draft, slot: str, caption: str, found: Place | PlaceError | None) -> None:
    key, problem = f"form_{slot}", found if isinstance(found, PlaceError) else None
    st.text_input(
        caption,
        placeholder="Type a city, or click the map",
        icon=":material/ads_click:" if slot == draft.slot_to_click else ":material/search:",
        autocomplete="off",
        **showing(key, draft.texts[slot], partial(_edit, slot)),
    )
    if problem and problem.candidates:
        if isinstance(problem, RegionError):
            st.caption(f"{plain(problem.reason)} Which city do you mean?")
        else:
            st.caption(f"Which do you mean by “{plain(draft.texts[slot])}”?")
        for label in problem.candidates:
            st.button(plain(label), f"{key}_{label}", on_click=_type, kwargs={slot: label}, width="stretch")
    elif problem:
        st.warning(plain(problem))


def _examples() -> None:
    with (menu := st.popover("Examples", key="form_examples", on_change="rerun", width="stretch")):
        if not menu.open:
            return
        st.caption("The paper's questions")
        for number, row in enumerate(paper_rows()):
            label = f"{plain(row.item.question.title)} :gray[· {row.item.bias} {row.item.role}]"
            st.button(
                label,
                f"example_{number}",
                on_click=_choose_example,
                args=(row.item.question,),
                type="tertiary",
            )


def _choose_example(question: Question) -> None:
    set_question(question)
    st.session_state["form_examples"] = False


def question_form() -> tuple[list[Place], Question | str]:
    """The form's places, and its question or else a sentence on why there is none yet."""
    draft = current_draft()
    _follow_address(draft)
    kind = draft.kind
    found = {slot: _look_up(draft, slot) for slot in kind.slots}
    draft.address = {name: text for name in ("kind", *kind.slots) if (text := draft.texts[name])}
    address.replace(**draft.address)
    titles = {name: one.title for name, one in KINDS.items()}
    st.selectbox("Question", **one_of("form_kind", titles, kind.name, partial(_edit, "kind")))
    captions = dict(zip(kind.slots, kind.captions, strict=True))
    for slot, caption in captions.items():
        _place_box(draft, slot, caption, found[slot])
    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Swap",
            "form_swap",
            on_click=_swap,
            disabled="b" not in kind.slots,
            icon=":material/swap_vert:",
            width="stretch",
        )
        _examples()
    st.button(
        "Find me a trap here",
        "form_trap",
        on_click=_find_trap,
        icon=":material/travel_explore:",
        width="stretch",
        help="Proposes a misleading question in the part of the map on view.",
    )
    places = [place for place in found.values() if isinstance(place, Place)]
    if missing := [captions[slot] for slot, place in found.items() if not isinstance(place, Place)]:
        return places, f"Choose a city for “{missing[0]}”: type its name, or click the map."
    try:
        question = make_question(kind.name, *places)
    except QuestionError as error:
        return places, str(error)
    return places, question
