"""The simulators against `Analysis.what_if`: in Chromium, and recalculated by LibreOffice."""

import re
import shutil
import subprocess
from io import BytesIO

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import Error, sync_playwright

import regreport as rr
from regreport.document.sections import what_if_section
from regreport.render import render
from tests.render import specimen

TYPED = '=A1 </script><b>"x"'
DRIVERS = ["value_for_money", "network_reliability", "sales_pressure", "coverage"]
TICKS = ["plan_choice", "website_design", "problem_resolution"]
MOVES = {"value_for_money": 1.3, "network_reliability": 2, "sales_pressure": -0.7}
MOVES |= {"problem_resolution": 0.35}


def simulated(**options):
    """An analysis, its what-if figure, and the moves in the order of the sliders."""
    recode = dict.fromkeys(TICKS, "top3") | options.pop("recode", {})
    analysis = rr.Analysis(
        rr.datasets.survey(600),
        "recommend",
        DRIVERS + TICKS,
        weights="weight",
        recode=recode,
        labels={"coverage": TYPED},
        resamples=0,
        **options,
    )
    figure = what_if_section.write(analysis._problem, analysis.spec.report).blocks[0]
    return analysis, figure, [MOVES.get(slider.label, 0) for slider in figure.simulator.sliders]


@pytest.fixture(scope="module")
def cases():
    return [simulated(), simulated(recode={"recommend": "top3"})]


@pytest.fixture(scope="module")
def files(cases):
    return render(specimen.document(*(figure for _, figure, _ in cases)), [".html", ".xlsx"])


def check(case, change, margin):
    """The linear model's change is exact. All else is within what the simulator's note says."""
    analysis, figure, _ = case
    true, note = analysis.what_if(MOVES).table.loc["Total"], figure.simulator.notes[0]
    *stated, of_limits = map(float, re.findall(r"within ([\d.]*\d)", note))
    assert bool(stated) == ("approximates" in note) == (analysis._problem.model.family != "linear")
    assert change == pytest.approx(true.change, abs=stated[0] if stated else 1e-6)
    assert change + margin == pytest.approx(true.change_high, abs=of_limits)
    assert of_limits < 0.2 * true.change


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error:
            pytest.skip("no Chromium is installed")
        yield chromium
        chromium.close()


def test_the_sliders_give_pythons_results_and_work_by_keyboard(browser, cases, files):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.set_content(files[".html"].decode())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for case, form in zip(cases, page.locator("form").all(), strict=True):
        analysis, figure, moves = case
        assert form.get_by_role("slider", name=TYPED).count() == 1
        for slider, move in zip(form.get_by_role("slider").all(), moves, strict=True):
            slider.fill(f"{move:g}")
        check(case, *(float(form.get_attribute(f"data-{name}")) for name in ("change", "margin")))

        form.get_by_role("button", name="Reset").press("Enter")
        form.get_by_text("Move a slider").wait_for()
        for _ in range(10):
            form.get_by_role("slider", name="value_for_money").press("ArrowRight")
        true, digits = (
            analysis.what_if({"value_for_money": 1}).table.iloc[0],
            figure.simulator.decimals,
        )
        shown = " ".join(form.get_by_role("status").inner_text().split())
        assert f"{true.after:.{digits}f} Now {true.before:.{digits}f}" in shown
        assert f"interval +{true.change_low:.{digits}f} to +{true.change_high:.{digits}f}" in shown


def test_without_scripts_the_chart_stands_alone(browser, files):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.set_content(files[".html"].decode())
    assert page.locator("figure").first.is_visible()
    assert page.locator("form").count() == 2 and page.get_by_role("slider").count() == 0


def test_the_workbooks_formulas_give_pythons_results(cases, files, tmp_path):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    book, sheets = openpyxl.load_workbook(BytesIO(files[".xlsx"])), ("Simulator", "Simulator 2")
    book.save(tmp_path / "unmoved.xlsx")  # openpyxl drops the stored values
    for name, (_, _, moves) in zip(sheets, cases, strict=True):
        for row, move in enumerate(moves, 11):
            book[name].cell(row, 3, move)
    book.save(tmp_path / "moved.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done"]
    subprocess.run([*command, "moved.xlsx", "unmoved.xlsx"], cwd=tmp_path, check=True)

    moved, unmoved, stored = (
        openpyxl.load_workbook(source, data_only=True)
        for source in (*sorted((tmp_path / "done").iterdir()), BytesIO(files[".xlsx"]))
    )
    for name, case in zip(sheets, cases, strict=True):
        level, change, low, high, predicted = (cell.value for (cell,) in moved[name]["B4:B8"])
        check(case, change, high - change)
        assert [predicted, low] == pytest.approx([level + change, 2 * change - high])
        assert TYPED in [cell.value for cell in moved[name]["A"]]
        for sheet in (name, f"{name} workings"):
            cells = [cell for row in stored[sheet].rows for cell in row if cell.value is not None]
            recalculated = [unmoved[sheet][cell.coordinate].value for cell in cells]
            assert recalculated == pytest.approx([cell.value for cell in cells])


def test_the_simulator_holds_as_many_numbers_whatever_the_rows(cases):
    simulator = cases[0][1].simulator
    assert np.shape(simulator.correlations) == (7, 7) and len(simulator.sums) <= 8
    assert {(len(own.changes), len(own.margins)) for own in simulator.sliders} == {(5, 5)}
