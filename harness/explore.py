"""Working a page's map and Explore's form as a person does."""


def drawn_map(page):
    """The page's map, once the basemap is on it."""
    container = page.frame_locator('[class*="st-key-map-"] iframe').locator("[data-drawn]")
    container.wait_for()
    return container


def wait_until_map_has(page, selector, text=""):
    """For timing: it looks at every frame, where a locator's wait looks only twice a second."""
    page.wait_for_function(
        """([selector, text]) => [...document.querySelectorAll("iframe")].some((frame) =>
            frame.contentDocument?.querySelector(selector)?.textContent.includes(text))""",
        arg=[selector, text],
    )


def map_view(page):
    return drawn_map(page).evaluate("() => [window.map.getZoom(), window.map.getCenter().toString()]")


def click_map(page, point, miss=4, **how):
    """Click `miss` pixels beside a (lat, lon). `how` holds options of Playwright's click."""
    at = drawn_map(page).evaluate("(_, point) => window.map.latLngToContainerPoint(point)", list(point))
    drawn_map(page).click(position={"x": at["x"] + miss, "y": at["y"]}, **how)


def place_box(page, slot):
    """A box that was replaced stays in the page, hidden, until the rerun ends."""
    return page.locator(f'[class*="st-key-form_{slot}"] input:visible')


def type_place(page, slot, text):
    place_box(page, slot).fill(text)
    page.keyboard.press("Enter")
