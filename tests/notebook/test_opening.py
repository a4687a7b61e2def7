"""Starting the app, and opening or uploading data in it."""

from pathlib import Path

import nbformat
import pandas as pd
import pytest
from IPython.core.error import UsageError
from PIL import Image

import regreport as rr
from regreport.notebook import lab
from regreport.notebook.app import Explorer, saved_choices, snapshot
from tests.notebook.clicks import (
    control,
    in_sight,
    message,
    outcomes,
    send,
    settled,
    shown_code,
    started,
    upload,
)


def test_the_magic_takes_a_table_an_expression_or_a_path(shell):
    shell.run_line_magic("load_ext", "regreport")
    shell.user_ns["answers"] = rr.datasets.survey(100)
    for line in ("answers", 'answers[answers.region.isin({"North"})]', "survey.csv"):
        app = settled(shell.run_line_magic("regreport", line))
        app.pages["Variables"].response.value = "recommend"
        assert line in shown_code(app)[0]
    app = settled(shell.run_line_magic("regreport", ""))
    app.pages["Open"].tables.value = "answers"
    assert "coverage" in settled(app).session.columns
    with pytest.raises(UsageError, match="neither a file nor a table"):
        shell.run_line_magic("regreport", "absent.csv")


def test_the_starter_is_made_once_for_each_file_and_never_overwritten():
    Path("regreport.ipynb").write_text("something else")
    assert lab.starter(None).name == "regreport-2.ipynb"
    assert Path("regreport.ipynb").read_text() == "something else"

    path = lab.starter(Path("survey.csv"))
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert 'rr.explore("survey.csv")' in notebook.cells[-1].source
    notebook.cells.append(nbformat.v4.new_markdown_cell("My notes"))
    nbformat.write(notebook, path)
    assert lab.starter(Path("survey.csv")) == path
    assert lab.starter(Path("june/survey.csv")) != path
    assert "My notes" in path.read_text(encoding="utf-8")


@pytest.fixture
def run_cell(shell, monkeypatch):
    monkeypatch.setattr(saved_choices, "by_cell", {})
    monkeypatch.setattr(snapshot, "update_display", lambda *_, **__: None)
    shell.parent_header = {"metadata": {"cellId": "first"}, "content": {}}

    def run():
        app = Explorer("survey.csv")
        app._ipython_display_()
        return app

    return run


def test_running_the_cell_again_offers_its_last_choices_and_those_set_aside(run_cell):
    app = run_cell()
    assert not in_sight(app.earlier.widget)
    app.session.handle(app.session.choose, {"predictors": ["data_speed", "region"], "resamples": 0})
    app.pages["Variables"].response.value = "coverage"
    control(app, "by").widget.value = "region"
    app.wait()
    run_cell()  # and nothing is clicked
    again = run_cell()
    assert in_sight(again.earlier.widget)
    again.restore.click()
    assert settled(again).analysis.spec == app.analysis.spec
    assert not in_sight(again.earlier.widget)
    control(again, "by").widget.index = 0
    assert again.analysis.spec.predictors == ("data_speed", "region")


def test_an_app_that_nobody_clicked_records_its_cover_and_offers_nothing(run_cell):
    started(report={"client": "Acme"})._ipython_display_()
    assert rr.Spec.from_toml(saved_choices.by_cell["first"]["spec"]).report.client == "Acme"
    assert not in_sight(run_cell().earlier.widget)


def test_remembered_choices_go_only_when_they_are_restored_or_forgotten(run_cell):
    for response in ("coverage", "recommend"):
        app = run_cell()
        app.tab.value = "Code"
        app.pages["Variables"].response.value = response
    assert in_sight(app.earlier.widget) and "coverage on" in app.earlier.text.value
    app = run_cell()
    app.restore.click()
    assert settled(app).session.spec.response == "recommend"
    assert "coverage on" in app.earlier.text.value
    app.undo.click()
    assert "recommend on" in app.earlier.text.value
    app.earlier.forget.click()
    assert len(run_cell().earlier.records) == 1


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("absent.csv", None, "Cannot open"),
        ("empty.csv", b"", "is empty"),
        ("broken.xlsx", b"PK\x03\x04 cut short", "broken.xlsx was not opened"),
        ("photo.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "photo.csv was not opened"),
        ("lost.toml", b'data = "gone.csv"\nresponse = "y"', "Cannot open"),
        ("other.toml", b'response = "y"', "There is no 'y'"),
    ],
)
def test_what_cannot_be_opened_leaves_the_work_untouched(name, content, said):
    app = started()
    before = app.session.state
    if content is None:
        app.pages["Open"].path.value = name
    else:
        upload(app, name, content)
    assert said in outcomes(app)
    assert app.session.state is before and app.tabs["Importance"].complete
    control(app, "seed").widget.value = "2"
    assert outcomes(app) == ""


def test_a_file_that_needs_its_encoding_can_be_opened_all_the_same():
    app = started()
    upload(app, "jp.csv", "満足,価格\n1,2\n3,1\n".encode("utf-16-be") + b"\x00")
    assert "Encoding" in outcomes(app)
    app.jobs.listed[0].widget.children[1].click()
    assert settled(app).session.spec.data.name == "jp.csv" and "Encoding" in message(app)


def test_a_corrected_file_under_its_old_name_keeps_every_choice():
    app = started(reverse="plan_choice", report={"title": "May"})
    for rows in (200, 100):
        upload(app, "survey.csv", rr.datasets.survey(rows).to_csv(index=False).encode())
        assert app.analysis.audit().rows_used == rows
        assert (app.analysis.spec.reverse, app.analysis.spec.report.title) == (
            ("plan_choice",),
            "May",
        )
    upload(app, "june.csv", rr.datasets.survey(150).to_csv(index=False).encode())
    assert (app.analysis.spec.reverse, app.analysis.spec.report.title) == (("plan_choice",), None)


def test_a_corrected_file_that_lacks_a_column_says_so_and_goes_on_at_a_click():
    options = {"reverse": "plan_choice", "weights": "weight", "groups": {"Deal": ["plan_choice"]}}
    model = ["Deal", "sales_pressure", "plan_choice:sales_pressure"]
    app = started(
        interactions=[["plan_choice", "sales_pressure"]], report={"model": model}, **options
    )
    data = rr.datasets.survey(200).drop(columns=["plan_choice", "weight"])
    upload(app, "survey.csv", data.to_csv(index=False).encode())
    assert "There is no 'weight'" in message(app)
    app.notices.questions.children[-1].children[0].click()
    assert message(app) == ""
    assert app.analysis.fit().terms == ("network_reliability", "value_for_money", "sales_pressure")
    assert app.analysis.spec.report.model == ("sales_pressure",)


def test_data_or_a_logo_that_change_on_disk_are_noticed_and_read_again():
    Image.new("RGB", (8, 8), "red").save("acme.png")
    app = started(report={"logo": "acme.png"})
    banner = app.changed_files
    assert not in_sight(banner.widget)
    rr.datasets.survey(120).to_csv("survey.csv", index=False)
    Image.new("RGB", (90, 90), "blue").save("acme.png")
    app.hooks._handle_custom_msg("returned", [])
    assert in_sight(banner.widget) and "survey.csv and acme.png" in banner.text.value
    banner.reread.click()
    assert settled(app).analysis.audit().rows_used == 120
    assert not in_sight(banner.widget)


def test_a_spec_without_data_applies_to_the_open_data_in_either_order():
    toml = b'response = "recommend"\npredictors = ["coverage"]\nresamples = 0'
    early, late = Explorer(), Explorer("survey.csv")
    for app in early, late:
        upload(app, "mine.toml", toml)
    early.pages["Open"].files.value = "survey.csv"
    early.wait()
    assert early.analysis.fit().terms == late.analysis.fit().terms == ("coverage",)
    upload(late, "bad.toml", b'respons = "x"')
    assert "Did you mean 'response'" in outcomes(late)


def test_a_file_read_afresh_keeps_every_choice_and_another_only_the_branding():
    report = {"client": "Acme", "title": "May", "commentary": {"findings": "Prices rose."}}
    app = started(reverse="plan_choice", report=report)
    rr.datasets.survey(120).to_csv("survey.csv", index=False)
    app.pages["Open"].path.value = "survey.csv"
    assert settled(app).analysis.audit().rows_used == 120
    assert app.analysis.spec.reverse == ("plan_choice",)
    rr.datasets.beal(50).to_csv("other.csv", index=False)
    app.pages["Open"].path.value = "other.csv"
    assert settled(app).session.spec.options().keys() == {"data", "response", "report"}
    assert app.session.spec.options()["report"] == {"client": "Acme"}
    assert "other.csv has other columns" in outcomes(app)


def test_a_search_does_not_hide_the_next_file_s_columns():
    pd.DataFrame({"a": [1, 2, 4], "b": [3, 1, 2]}).to_csv("other.csv", index=False)
    app = started()
    page = app.pages["Variables"]
    page.search.value = "network"
    app.page.value = "Open"
    app.pages["Open"].files.value = "other.csv"
    app.wait()
    assert [value for _, value in page.response.options[1:]] == ["a", "b"]


def test_an_upload_is_joined_from_its_pieces():
    content, app = Path("survey.csv").read_bytes(), Explorer()
    send(app.pages["Open"].upload, "Juni – März.csv", content, piece=1000)
    assert settled(app).session.spec.data.read_bytes() == content
    assert app.session.spec.data.name == "Juni – März.csv"


@pytest.mark.parametrize(
    ("piece", "said"),
    [
        ({"size": 10**9 + 1, "start": 0}, "over 1 GB"),
        ({"size": 9, "start": 8}, "interrupted"),
        ({"size": 9, "start": 4, "error": "It was moved."}, "could not read it. It was moved."),
    ],
)
def test_an_upload_that_fails_says_why_and_leaves_no_file(piece, said):
    app = settled(Explorer())
    receive = app.pages["Open"].upload.widget._handle_custom_msg
    receive({"name": "june.csv", "size": 9, "start": 0}, [b"a,b\n"])
    receive({"name": "june.csv"} | piece, [b"1"])
    assert said in outcomes(app)
    assert [path.name for path in Path().iterdir()] == ["survey.csv"]


def test_a_cancelled_upload_leaves_no_file():
    app = settled(Explorer())
    receive = app.pages["Open"].upload.widget._handle_custom_msg
    receive({"name": "june.csv", "size": 8, "start": 0}, [b"a,b\n"])
    app.jobs.listed[0].cancel.click()
    receive({"name": "june.csv", "size": 8, "start": 4}, [b"1,2\n"])
    assert outcomes(app) == "Cancelled. june.csv was not uploaded."
    assert not Path("june.csv").exists()


@pytest.mark.parametrize(
    ("option", "name"),
    [
        ("logo", "a.png"),
        ("logo", "a.svg"),
        ("slide_template", "a.potx"),
        ("word_template", "a.docx"),
    ],
)
def test_a_logo_or_a_template_that_is_none_is_refused_at_once(option, name):
    app = started()
    own = control(app, option)
    send(own.upload, name, b"plain words")
    assert f"{name} is not one" in outcomes(app) and not Path(name).exists()
    Path(name).write_text("plain words")
    own.path.value = name
    assert f"{name} is not one" in message(app)
    assert own.value is None and own.path.value == ""


def test_a_logo_is_uploaded_and_only_images_are_suggested(tmp_path):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "acme.png")
    content = (tmp_path / "acme.png").read_bytes()
    app = started()
    logo = control(app, "logo")
    send(logo.upload, "acme.png", content)
    assert settled(app).analysis.spec.report.logo.read_bytes() == content
    assert logo.path.options == ("acme.png",)
