from streamlit.testing.v1 import AppTest

import geobias
from tests.support.pages import shown


def page(study):
    from geobias.studies.catalog import load_study
    from geobias.widgets.import_panel import import_panel

    import_panel(load_study(study))


def uploaded(file, study):
    app = AppTest.from_function(page, args=(str(study),), default_timeout=60).run()
    return app.file_uploader[0].set_value((file.name, file.read_bytes(), "text/csv")).run()


def test_the_upload_previews_a_survey_and_imports_it(as_host, qualtrics, save, study):
    app = uploaded(save(qualtrics), study)
    assert "Left out (may identify a person): IPAddress" in shown(app.caption)
    app.toggle("survey_finished").set_value(True)
    app.text_input("survey_group").set_value("students").run()
    assert "Imported 3 answers" in shown(app.button("import_start").click().run().success)
    assert set(geobias.answers()["model"]) == {"students"}


def test_the_imports_summary_follows_a_recoding(as_host, entries, save, study):
    app = uploaded(save([[entries[1].id, "age"], ["oben rechts", "30"]]), study)
    assert "1 unreadable" in shown(app.button("import_start").click().run().success)
    geobias.recode(1, {"oben rechts": "northeast"})
    assert "1 wrong" in shown(app.run().success)


def test_another_studys_responses_cannot_be_imported(as_host, qualtrics, save):
    app = uploaded(save(qualtrics), "famous-rotation")
    assert "Choose the study that it answers" in shown(app.warning)
    assert "import_start" not in [button.key for button in app.button]


def test_responses_find_their_study_among_the_stored_runs(as_host, qualtrics, save, study):
    geobias.run(study, "sim:exact", repeats=1)
    geobias.run("famous-alignment", "sim:exact", repeats=1)
    app = uploaded(save(qualtrics), "famous-rotation")
    assert "the study of one of your runs" in shown(app.info)
    assert "as run 3" in shown(app.button("import_start").click().run().success)
    assert set(geobias.answers(3)["question_id"]) <= set(geobias.answers(1)["question_id"])


def test_a_guess_waits_for_the_users_word(as_host, save, study):
    app = uploaded(save([["Toronto, seen from Portland", "Age"], ["SE", "30"]]), study)
    assert "matched only by the places named" in shown(app.warning)
    app.button("survey_check").click().run()
    assert not app.exception and not app.button("survey_use").disabled
    assert list(app.dataframe[-1].value["Read as"]) == ["southeast"]
