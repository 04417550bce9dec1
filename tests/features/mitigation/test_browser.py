import zipfile
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from geobias.store.database import open_database
from geobias.store.runs import Condition, update_run
from tests.support.scripted import always_trapped, matched_items, perfect, reading, scripted_run

pytestmark = pytest.mark.browser


def test_prompts_are_judged_and_a_faulty_template_is_refused(server, page):
    scripts = {"choice": always_trapped, "recall": perfect, "warning": lambda item, _: reading(item, False)}
    conditions = {Condition("m", prompt, "", "simulated"): script for prompt, script in scripts.items()}
    run = scripted_run(open_database(server.database), matched_items(30), conditions)
    page.goto(f"{server.url}/mitigate?run={run.ref}")
    expect(page.get_by_text("The “recall” prompt lifts accuracy on traps from 0% to 100%")).to_be_visible()
    expect(page.locator(".st-key-chart_prompt-remedies")).to_contain_text("spoiling the controls")

    page.get_by_text("Try prompts on a study").click()
    page.get_by_role("textbox", name="Your own template").fill("Picture a map. {options}")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("The template needs the placeholder {question}")).to_be_visible()
    expect(page.get_by_role("button", name="Start the run")).to_have_count(0)


def test_fine_tuning_charts_before_against_after_and_offers_the_data(server, page):
    db, items = open_database(server.database), [replace(i, pair=f"seen-{i.pair}") for i in matched_items(20)]
    scripted_run(db, items, {"base": always_trapped})
    training = {
        "recipe": {"model": "base", "steps": 2},
        "data_sha256": "",
        "examples": 32,
        "losses": [2, 1],
        "unrelated_before": 2.5,
        "unrelated_after": 3,
    }
    update_run(scripted_run(db, items, {"tuned": perfect}), options={"training": training})
    page.goto(f"{server.url}/mitigate")
    page.get_by_role("tab", name="Fine-tuning").click()
    expect(page.get_by_text("Fine-tuning raised accuracy on held-out traps from 0% to 100%")).to_be_visible()
    expect(page.get_by_text("Loss on unrelated text went from 2.50 to 3.00")).to_be_visible()
    expect(page.get_by_text("geobias tune geo-data -o geo-tuned")).to_be_visible()

    page.get_by_role("button", name="Make the data").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download train.jsonl").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert archive.namelist() == ["train.jsonl", "test.csv"]
