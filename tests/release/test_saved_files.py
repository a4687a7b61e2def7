"""What version 0.1.0 wrote still opens, whole.

That version wrote each of `files/` from `simulated.csv`, a simulated survey: `record/` is its
`.regreport` folder after a run of the spec. `format_2/` is from the first version whose specs had
format 2. Never write them again: migrate on reading instead.
"""

import json
import shutil
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from IPython.core.interactiveshell import InteractiveShell
from nbconvert import get_exporter

import regreport as rr
from regreport.batch.outline import Outline
from regreport.cli import run
from regreport.document.blocks import MIME_TYPE, Document
from regreport.notebook.app import Explorer, saved_choices
from regreport.render import SUFFIXES, render

FILES = Path(__file__).with_name("files")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(FILES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    Path("record").rename(".regreport")


def read(name):
    return json.loads(Path(name).read_bytes())


def assert_kept(old, new, where=""):
    """Every value is still there. A later version may add keys."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{where}/{key}"
            assert_kept(value, new[key], f"{where}/{key}")
    elif isinstance(old, list):
        for number, pair in enumerate(zip(old, new, strict=True)):
            assert_kept(*pair, f"{where}/{number}")
    else:
        assert new == old, where


def test_a_spec_keeps_every_option_and_reads_the_same_data():
    rr.Spec.load("spec.toml").save("again.toml")
    old, new = (tomllib.loads(Path(name).read_text()) for name in ("spec.toml", "again.toml"))
    assert_kept(old | {"version": new["version"]}, new)
    report = rr.Analysis.from_spec("spec.toml").report(sections=["findings"]).document
    assert (report.title, report.client) == ("A simulated survey", "Example Retail")
    (record,) = Path(".regreport").iterdir()
    assert rr.Analysis.from_spec("spec.toml").audit().rows_used == read(record)["rows"]


def test_a_baseline_record_is_found_and_judges_the_next_run(capsys):
    (record,) = Path(".regreport").iterdir()
    assert_kept(read(record), Outline.model_validate(read(record)).model_dump(mode="json"))
    command = ["render", "spec.toml", "--sections", "data", "-o", "next.json"]
    data = pd.read_csv("simulated.csv")
    data[::2].to_csv("simulated.csv", index=False)
    assert run(command) == 4
    assert "beside the last run's simulated.csv" in capsys.readouterr().err
    # The column that nobody answered is in the record, so it is no new fault.
    data[20:].to_csv("simulated.csv", index=False)
    assert run(command) == 0
    assert list(Path(".regreport").iterdir()) == [record]


def test_a_json_report_keeps_every_value_and_renders_in_every_format():
    document = Document.model_validate_json(Path("report.json").read_bytes())
    contents = render(document, SUFFIXES)
    assert all(contents[suffix] for suffix in SUFFIXES)
    old = read("report.json")
    assert_kept(old, json.loads(contents[".json"]))
    words = BeautifulSoup(contents[".html"], "html.parser").get_text()
    assert all(section["title"] in words for section in old["sections"])


def test_a_notebook_s_choices_are_restored(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
    monkeypatch.setenv("JPY_SESSION_NAME", "app.ipynb")
    monkeypatch.setattr(saved_choices, "by_cell", {})
    shell = InteractiveShell.instance()
    try:
        shell.parent_header = {"metadata": {"cellId": "app"}, "content": {}}
        shell.user_ns["survey"] = pd.read_csv("simulated.csv")
        app = Explorer()
        app._ipython_display_()
        app.restore.click()
        app.wait()
    finally:
        shell.reset()
        InteractiveShell.clear_instance()
    clicked = rr.Analysis(
        pd.read_csv("simulated.csv"),
        "recommend",
        ["network_reliability", "data_speed", "value_for_money"],
        missing_codes={"data_speed": [99]},
        family="linear",
        weights="weight",
        resamples=0,
        report={"title": "A simulated survey"},
    )
    assert app.analysis.spec == clicked.spec
    pd.testing.assert_frame_equal(app.analysis.fit().table, clicked.fit().table)


def test_a_notebook_s_results_are_exported():
    blocks = read("app.ipynb")["cells"][0]["outputs"][-1]["data"][MIME_TYPE]["blocks"]
    titles = [block["title"] for block in blocks if block["kind"] in ("table", "figure")]
    page = BeautifulSoup(get_exporter("regreport")().from_filename("app.ipynb")[0], "html.parser")
    assert titles and all(title in page.get_text() for title in titles)


def test_a_job_of_format_2_keeps_its_record_and_its_numbers(capsys):
    shutil.copy("format_2/logistic.toml", ".")
    shutil.copytree("format_2/record", ".regreport", dirs_exist_ok=True)
    old = read("format_2/logistic.json")
    assert_kept(old, json.loads(render(Document.model_validate(old), [".json"])[".json"]))

    data = pd.read_csv("simulated.csv")
    data[::2].to_csv("half.csv", index=False)
    assert run(["render", "logistic.toml", "--data", "half.csv", "-o", "new.json"]) == 4
    assert "beside the last run's simulated.csv" in capsys.readouterr().err

    def coefficients(report):
        blocks = (block for section in report["sections"] for block in section["blocks"])
        table = next(own for own in blocks if own.get("title") == "Coefficients of the full model")
        return {row[0]["value"]: [cell["value"] for cell in row[1:]] for row in table["rows"]}

    assert run(["render", "logistic.toml", "-o", "new.json"]) == 0
    new = coefficients(read("new.json"))
    assert new == {name: pytest.approx(row) for name, row in coefficients(old).items()}
