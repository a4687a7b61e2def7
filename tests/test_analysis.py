"""The promises of the analysis object, whatever it computes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import regreport as rr
from tests.stats.oracles import correlated


def test_an_install_with_nowhere_to_cache(tmp_path):
    package = tmp_path / "regreport"
    shutil.copytree(Path(rr.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    # A file in the way stops even the superuser from making these folders.
    (package / "kernels" / "__pycache__").touch()
    (tmp_path / "home").touch()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"], str(tmp_path / "home"))
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    code = "import regreport as rr; print(rr.__file__, len(rr.demo().fit().table))"
    run = subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=environment | homes,
        capture_output=True,
        text=True,
    )
    assert run.stdout.split() == [str(package / "__init__.py"), "13"], run.stderr
    assert "compiling" in run.stderr


def test_editing_the_frame_a_table_or_the_spec_changes_no_later_result():
    frame = correlated(2)
    expected = rr.Analysis(frame.copy(), "y").fit()
    analysis = rr.Analysis(frame, "y")
    frame.loc[:10, "x0"] = 99.0
    frame["y"] *= 2
    analysis.spec.missing_codes["x1"] = (frame.x1[0],)
    table = analysis.fit().table
    table.iloc[0, 0] = 0
    analysis.fit().criteria["sse"] = 0
    analysis.audit().dropped["by hand"] = 1
    assert not analysis.audit().dropped
    assert analysis.fit().table.equals(expected.table)
    assert analysis.fit().criteria == expected.criteria


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda analysis: analysis.importance(intervals=True), "table"),
        (lambda analysis: analysis.correlations(), "p_values"),
        (lambda analysis: analysis.compare(), "kept"),
        (lambda analysis: analysis.stability(), "errors"),
        (lambda analysis: analysis.segments(), "bases"),
        (lambda analysis: analysis.recovery(), "planted_terms"),
        (lambda _: rr.studies.collinearity(), "sweep"),
    ],
)
def test_editing_a_results_table_changes_neither_it_nor_the_report(call, name):
    frame = correlated(2).assign(wave=[1, 2] * 40)
    analysis = rr.Analysis(frame, "y", by="wave", resamples=20)
    report, result = analysis.report().document, call(analysis)
    expected, edited = getattr(result, name).copy(), getattr(result, name)
    edited.iloc[0] = edited.iloc[1]
    edited.index = edited.index[::-1]
    assert getattr(result, name).equals(expected)
    assert analysis.report().document == report


def test_the_terms_have_their_labels_and_say_which_are_forced():
    frame = correlated(2).assign(x3=1.0)
    terms = rr.Analysis(frame, "y", ["x*"], include="x1", labels={"x0": "Price"}).terms
    assert terms.to_dict("index") == {
        "x0": {"label": "Price", "forced": False},
        "x1": {"label": "x1", "forced": True},
        "x2": {"label": "x2", "forced": False},
    }


def test_replace_gives_a_changed_analysis():
    analysis = rr.Analysis(correlated(3), "y")
    assert analysis.replace(predictors=["X1"]).fit().terms == ("x1",)
    assert analysis.fit() is analysis.replace(report={"title": "New"}).fit()
    assert len(analysis.fit().terms) == 4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda analysis: analysis.select("sbic"), "Choose from aic, bic, sbc"),
        (lambda analysis: analysis.fit(["x11"]), "Did you mean 'x1'"),
        (lambda analysis: analysis.subsets(best=0), "between 1 and"),
        (lambda analysis: analysis.subsets(best=2.5), "whole number"),
        (lambda analysis: analysis.importance(order=["x1", "x0"]), "Add 'x2', 'x3'"),
        (lambda analysis: analysis.segments(), "'by'"),
        (lambda analysis: analysis.replace(wieghts="w"), "Did you mean 'weights'"),
        (lambda analysis: analysis.replace(title="T"), "option of the report"),
        (lambda analysis: analysis.replace(response="z"), "no 'z'"),
    ],
)
def test_mistakes_say_what_to_do(call, message):
    with pytest.raises(rr.SpecError, match=message):
        call(rr.Analysis(correlated(4), "y"))


def test_a_name_that_starts_with_a_tilde_is_no_home_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    correlated(5).to_csv(tmp_path / "~rows.csv", index=False)
    rr.Analysis("~rows.csv", "y").spec.save("~spec.toml")
    rr.Analysis.from_spec("~spec.toml").report(sections="data").save("~report.json")
    assert {path.name for path in tmp_path.iterdir()} == {"~rows.csv", "~spec.toml", "~report.json"}
    for home in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(home, str(tmp_path))
    assert rr.Analysis("~/~rows.csv", "y").spec.data == tmp_path / "~rows.csv"


def test_a_numbered_segment_is_found_by_its_number():
    frame = correlated(5)
    analysis = rr.Analysis(frame.assign(wave=frame.index % 2 + 1), "y", by="wave")
    assert analysis.segment(2).audit().rows_used == len(frame) // 2


def test_new_data_are_read_from_the_same_sheet(tmp_path):
    frame = correlated(5)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        correlated(6).to_excel(book, sheet_name="Pilot", index=False)
        frame.to_excel(book, sheet_name="Main", index=False)
    fit = rr.Analysis(tmp_path / "book.xlsx", "y", sheet="Main").fit()
    assert fit.predict(tmp_path / "book.xlsx").to_numpy() == pytest.approx(fit.predict(frame))


def test_a_saved_spec_moves_with_its_data(tmp_path):
    (tmp_path / "job" / "data").mkdir(parents=True)
    correlated(5).to_csv(tmp_path / "job" / "data" / "rows.csv", index=False)
    analysis = rr.Analysis(tmp_path / "job" / "data" / "rows.csv", "y", ["x*"], include="x1")
    analysis.spec.save(tmp_path / "job" / "spec.toml")
    expected = analysis.importance().table
    moved = (tmp_path / "job").rename(tmp_path / "moved")
    assert 'data = "data/rows.csv"' in (moved / "spec.toml").read_text()
    assert rr.Analysis.from_spec(moved / "spec.toml").importance().table.equals(expected)
    other = rr.Analysis.from_spec(moved / "spec.toml", data=correlated(6))
    assert other.spec.data is None
    assert not other.importance().table.equals(expected)
