"""A presenter and phones in a real browser, on a server that asks for a key."""

import re

import pytest
import segno
from playwright.sync_api import expect

from geobias.features.classroom.presenter import open_room
from geobias.features.tour.saved import save_tour
from geobias.plotting.palette import INK, PAPER
from geobias.runs.runner import execute
from geobias.runs.spec import RunSpec
from geobias.runs.starting import store_run
from geobias.store.database import open_database
from geobias.store.queries import tallies
from geobias.store.runs import get_run
from geobias.widgets.once import DOUBLE_CLICK_SECONDS
from harness.server import free_port, running_server, settle
from tests.support.classroom import EVERY_FORM, serve, stepped
from tests.support.proxy import reverse_proxy

pytestmark = pytest.mark.browser

KEY = "the-presenters-own-key"
ROUTES = ["", "learn", "classroom", "studies", "results", "mental_map", "mitigate", "models"]
EXPLORE = "/?kind=direction&a=Toronto&b=Portland, OR"
LEARN = "/learn?step=toronto&stage=truth"
PHONE = {"width": 375, "height": 667, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("shared"), {"GEOBIAS_HOST_KEY": KEY}, serve()) as server:
        yield server


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def step(presenter, label):
    expect(presenter.locator(".st-key-step-next button")).to_have_text(label)
    presenter.wait_for_timeout(1000 * DOUBLE_CLICK_SECONDS)
    presenter.keyboard.press("PageDown")


def tap(phone, name):
    phone.get_by_role("button", name=name).tap()


def qr_code_of(link):
    return segno.make_qr(link).svg_data_uri(border=2, dark=INK, light=PAPER, omitsize=True)


def test_a_presenter_and_three_phones_go_through_every_form(shared, open_page):
    db = open_database(shared.database)
    save_tour(db, "Every form", EVERY_FORM.items)
    execute(store_run(db, RunSpec(EVERY_FORM, ["sim:exact"], repeats=4)))
    presenter, (tapper, typist, wanderer) = open_page(), (open_page(**PHONE) for _ in range(3))
    presenter.goto(f"{shared.url}/classroom?key={KEY}")
    presenter.locator(".st-key-quiz_source input").click()
    presenter.get_by_role("option", name="Tour: Every form").click()
    presenter.get_by_role("button", name="Open a room with 4 questions").click()
    code = presenter.locator(".gb-code").inner_text()
    link = f"{shared.url}/join?room={code}"
    assert presenter.url == f"{shared.url}/classroom?room={code}"
    assert presenter.locator(".gb-qr").get_attribute("src") == qr_code_of(link)
    presenter.get_by_role("button", name="Options").click()
    presenter.locator(f".st-key-quiz_rivals_{code} input").click()
    presenter.get_by_role("option", name="sim:exact").click()
    settle(presenter)
    presenter.reload()

    tapper.goto(link)
    wanderer.goto(link)
    typist.goto(f"{shared.url}/join?room=AAAAAA")
    shows(typist, "There is no quiz with this code")
    typist.get_by_label("Room code").fill(code.lower())
    typist.keyboard.press("Enter")
    shows(presenter, "3 joined")

    step(presenter, "Start")
    tap(tapper, "northeast")
    shows(tapper, "Your vote is in")
    tapper.reload()
    shows(tapper, "You said northeast.")
    shows(typist, "North is up")
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        typist.keyboard.press(key)
    shows(typist, "You said southeast.")
    # This vote is cast without a connection, and the page is reloaded before it gets through.
    wanderer.route("**/join/vote", lambda route: route.abort())
    tap(wanderer, "northeast")
    shows(wanderer, "No connection")
    wanderer.reload()
    shows(wanderer, "Sending your vote")
    shows(presenter, "2 of 3 voted")
    wanderer.unroute("**/join/vote")
    shows(wanderer, "Your vote is in")
    shows(presenter, "3 of 3 voted")
    step(presenter, "Close voting")
    shows(presenter, "voting has closed")
    assert "southeast" not in presenter.inner_text("body")
    step(presenter, "Reveal")
    shows(presenter, "2 of 3 votes put Toronto north of Portland")
    shows(presenter, re.compile(r"sim:exact.*4 of 4 right"))
    expect(presenter.frame_locator(".st-key-map-quiz_map iframe").locator("[data-drawn]")).to_be_visible()
    shows(tapper, "Not this time")
    expect(typist.get_by_role("heading", name="Right")).to_be_focused()

    step(presenter, "Next question")
    # This vote arrives, but its confirmation is lost.
    wanderer.route("**/join/vote", lambda route: (route.fetch(), route.abort()), times=1)
    tap(wanderer, "Venice")
    shows(wanderer, "Your vote is in")
    shows(presenter, "1 of 3 voted")
    step(presenter, "Close voting")
    shows(tapper, "Voting has closed")
    step(presenter, "Reveal")

    step(presenter, "Next question")
    typist.get_by_label("Your estimate").fill("1000")
    typist.get_by_label("miles").check()
    typist.keyboard.press("Enter")
    shows(typist, "You said 1,609 km.")
    for label in ("Close voting", "Reveal", "Next question"):
        step(presenter, label)

    for phone in (tapper, typist):
        expect(phone.locator(".tap-map[data-drawn]")).to_be_visible()
        assert phone.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    tapper.locator(".tap-map").tap(position={"x": 100, "y": 150})
    tap(tapper, "Send")
    shows(tapper, re.compile(r"You said [\d.]+°N, [\d.]+°W"))
    for key in ("Tab", "Enter"):
        typist.keyboard.press(key)
    typist.get_by_role("button", name="Send").press("Enter")
    shows(presenter, "2 of 3 voted")
    for label in ("Close voting", "Reveal", "Finish"):
        step(presenter, label)
    shows(typist, "You got 1 of 1 right.")
    shows(presenter, "The class was right 50% of the time.")
    votes = tallies(get_run(db))
    assert (votes["n"].sum(), votes["respondent"].nunique()) == (7, 3)
    presenter.get_by_role("link", name="Compare with the models").click()
    shows(presenter, "class (people)")
    shows(presenter, "sim:exact (simulation)")


def test_a_double_click_steps_a_quiz_once(shared, page):
    room = stepped(open_room(open_database(shared.database), EVERY_FORM))
    page.goto(f"{shared.url}/classroom?room={room.code}&key={KEY}")
    page.get_by_role("button", name="Close voting").click()
    expect(page.locator(".st-key-step-next button")).to_have_text("Reveal")
    page.wait_for_timeout(1000 * DOUBLE_CLICK_SECONDS)
    page.locator(".st-key-step-next button").dispatch_event("click", {"detail": 2})  # A slow second click.
    settle(page)
    assert stepped(room, 0).phase == "closed"
    page.get_by_role("button", name="Reveal").dblclick(delay=100)
    settle(page)
    assert stepped(room, 0).phase == "revealed"


def test_a_visitor_opens_every_route_and_sees_nothing_of_the_hosts(tmp_path, open_page):
    db = open_database(tmp_path / "geobias.sqlite")
    room = stepped(open_room(db, EVERY_FORM, "Secret seminar"))
    visitor = open_page()
    with running_server(tmp_path, {"GEOBIAS_HOST_KEY": KEY}, serve()) as server:
        for route in sorted(ROUTES, reverse=True):  # The first that this server ever sees is a deep link.
            visitor.goto(f"{server.url}/{route}?run={room.run_id}&room={room.code}")
            settle(visitor)
            text = visitor.inner_text("body")
            assert [
                s for s in ("Secret seminar", "went wrong", "Page not found", "voted") if s in text
            ] == [], route
        visitor.goto(f"{server.url}/classroom")
        expect(visitor.get_by_role("button", name="Open a room")).to_be_disabled()
        for address in (EXPLORE, LEARN):
            visitor.goto(server.url + address)
            shows(visitor, "A quiz is voting on these places")
            assert "southeast" not in visitor.inner_text("body")
        stepped(room, 2)
        visitor.reload()
        shows(visitor, "Toronto lies southeast of Portland")


@pytest.mark.parametrize("prefix_is", ["taken off", "the base path"])
def test_a_quiz_works_behind_a_proxy_with_a_prefix(tmp_path, open_page, prefix_is):
    room = stepped(open_room(open_database(tmp_path / "geobias.sqlite"), EVERY_FORM))
    port, based = free_port(), prefix_is == "the base path"
    public = f"http://127.0.0.1:{port}/geo"
    env = {"GEOBIAS_HOST_KEY": KEY, **({"STREAMLIT_SERVER_BASE_URL_PATH": "geo"} if based else {})}
    presenter, phone = open_page(), open_page(**PHONE)
    with (
        running_server(tmp_path, env, serve("serve", "--public-url", public)) as server,
        reverse_proxy(port, server.url, strip="" if based else "/geo"),
    ):
        presenter.goto(f"{public}/classroom?room={room.code}&key={KEY}")
        expect(presenter.locator(".gb-qr")).to_have_attribute(
            "src", qr_code_of(f"{public}/join?room={room.code}")
        )
        phone.goto(f"{public}/join?room={room.code}")
        tap(phone, "southeast")
        shows(presenter, "1 of 1 voted")
        step(presenter, "Close voting")
        step(presenter, "Reveal")
        expect(presenter.frame_locator(".st-key-map-quiz_map iframe").locator("[data-drawn]")).to_be_visible()
        assert presenter.url == f"{public}/classroom?room={room.code}"
