"""A consultant's day in real JupyterLab."""

import re
import shutil
import zipfile
from http.client import HTTPConnection

import nbformat
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from PIL import Image
from playwright.sync_api import expect
from pptx import Presentation
from pypdf import PdfReader

import regreport as rr
from tests.notebook.driver import CHROMIUM, browsing, serving
from tests.notebook.firefox import FIREFOX, firefox, until

pytestmark = [
    pytest.mark.xdist_group("browser"),
    pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on the PATH"),
]
NOTEBOOK = "regreport.ipynb"
CONTROLS = ["button", "checkbox", "combobox", "listbox", "slider", "textbox"]
FILES = "A file in this folder"
DRIVERS = ["network_reliability", "value_for_money", "sales_pressure"]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    rr.datasets.survey().to_csv(folder / "survey.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def lab(served, tmp_path_factory):
    with serving(served, tmp_path_factory.mktemp("home")) as server, browsing(server) as lab:
        lab.open(NOTEBOOK)
        yield lab


def r2(data, names):
    return f"{sm.OLS(data['recommend'], sm.add_constant(data[names])).fit().rsquared:.4f}"


def without_token(lab, path):
    connection = HTTPConnection(lab.address.removeprefix("http://"))
    connection.request("GET", f"/{path}", headers={"Connection": "close"})
    with connection.getresponse() as response:
        return response


def start(lab, load=lambda lab: lab.choose(FILES, "survey.csv")):
    """A new app on the Model tab, with the three drivers ticked."""
    lab.start_app()
    lab.tab("Model")
    load(lab)
    lab.choose("Response", "recommend")
    lab.click("None", ".rra-predictors")
    expect(lab.app).to_contain_text("Tick the predictors")
    for name in DRIVERS:
        lab.checkbox(name).check()


def test_the_server_asks_for_its_token(lab):
    assert without_token(lab, "api/contents").status == 403


def test_load_a_file_change_predictors_and_download_the_pdf(lab, served, tmp_path):
    data = pd.read_csv(served / "survey.csv")
    start(lab)
    expect(lab.results).to_contain_text(r2(data, DRIVERS))
    expect(lab.app.locator(".rra-break").first).to_be_attached()  # ipywidgets' sanitiser spares it
    lab.app.locator(".rra-response select").press("x")  # elsewhere, this cuts the cell
    lab.checkbox("sales_pressure").uncheck()
    expect(lab.results).to_contain_text(r2(data, DRIVERS[:2]))
    expect(lab.results).not_to_contain_text("sales_pressure")
    lab.checkbox("value_for_money", ".rra-terms").uncheck()
    expect(lab.results).to_contain_text(r2(data, DRIVERS[:1]))

    lab.tab("Report")
    # The click that asks for the file is also what commits the title.
    lab.control("Title").fill("Why they stay")
    with lab.page.expect_download() as download:
        lab.click("Download")
    assert download.value.suggested_filename == "report.pdf"
    download.value.save_as(tmp_path / "report.pdf")
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages)
    assert "Why they stay" in text
    assert r2(data, DRIVERS[:2]) in text
    assert r2(data, DRIVERS[:1]) in text
    expect(lab.app.frame_locator("iframe").locator("h1")).to_have_text("Why they stay")


@pytest.mark.skipif(FIREFOX is None, reason="there is no firefox-esr on the PATH")
def test_upload_a_file_change_predictors_and_download_the_pdf_in_firefox(lab, served, tmp_path):
    data = rr.datasets.survey(500)[["recommend", *DRIVERS]]
    data.to_csv(tmp_path / "few.csv", index=False)
    shutil.copy(served / NOTEBOOK, served / "firefox.ipynb")
    kernel = "window.jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    with firefox(tmp_path / "profile", tmp_path) as tab:
        tab.open(f"{lab.address}/lab/workspaces/firefox/tree/firefox.ipynb?token={lab.token}")
        until(lambda: tab.evaluate(f"{kernel}.status === 'idle'"))
        tab.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells').then(Boolean)")
        tab.click(".rra-titles button", "Model")
        tab.upload(".rra-upload input", tmp_path / "few.csv")
        tab.find(".rra-response select", "recommend")
        tab.type(".rra-response select", "r")
        tab.find(".rra-results", r2(data, DRIVERS))
        tab.click(".rra-predictors label", "sales_pressure")
        tab.find(".rra-results", r2(data, DRIVERS[:2]))
        tab.click(".rra-titles button", "Report")
        tab.type(".rra-option-title input", "Why they stay")
        tab.click(".rra-tab-report button", "Download")
        pdf = tmp_path / "report.pdf"
        until(lambda: pdf.exists() and pdf.stat().st_size)
    text = " ".join(page.extract_text() for page in PdfReader(pdf).pages)
    assert "Why they stay" in text and r2(data, DRIVERS[:2]) in text


def assert_all_named(lab):
    """By the names that the browser itself works out for a screen reader."""
    lab.settle()
    lines = lab.app.aria_snapshot().splitlines()
    controls = [line for line in lines if re.match(rf" *- '?({'|'.join(CONTROLS)})\b", line)]
    assert controls and [line for line in controls if not re.search(r' "[^"]*\w', line)] == []


def test_a_wide_tracker_goes_from_upload_to_a_branded_deck(lab, tmp_path):
    wide = rr.datasets.tracker(1200, brands=3, drivers=4, waves=3)
    wide.to_csv(tmp_path / "tracker.csv", index=False)
    Image.new("RGB", (60, 20), "teal").save(logo := tmp_path / "alder.png")
    lab.start_app()
    assert_all_named(lab)
    lab.upload(tmp_path / "tracker.csv")
    lab.click("Stack the brands")
    expect(lab.results).to_contain_text("Value for money")
    assert_all_named(lab)
    lab.group("Options", "Sample")
    lab.choose("Weights", "weight")
    lab.tab("Codebook")
    lab.app.get_by_role("button", name="Recommend", exact=True).press("Enter")
    lab.choose("Score as", "Net Promoter Score")
    expect(lab.app.locator(".rra-summary").first).to_contain_text("Net Promoter Score")
    assert_all_named(lab)
    lab.group("Options", "Model")
    lab.tab("Scores")
    lab.choose("Waves", "interview_date")
    lab.choose("The client’s own", "Alder")
    latest = wide[wide.interview_date >= "2025-10-01"]
    nps = 100 * (latest.recommend_Alder >= 9) - 100 * (latest.recommend_Alder <= 6)
    fall = f"to {np.average(nps, weights=latest.weight):.0f} in Q4 2025".replace("-", "−")
    expect(lab.results).to_contain_text(fall)
    assert_all_named(lab)

    lab.tab("Report")
    lab.enter("Client", "Alder Mobile")
    lab.group("Document", "Look")
    lab.upload(logo, "Upload the logo")
    expect(lab.control("Logo")).to_have_value("alder.png")
    lab.enter("Colour 1", "D1007A")
    lab.click("PowerPoint")
    with lab.page.expect_download() as download:
        lab.click("Download")
        lab.click("PDF")  # none of this stops it
        lab.tab("What if")
    download.value.save_as(deck := tmp_path / download.value.suggested_filename)
    lab.group("Document", "Content")
    assert_all_named(lab)
    shapes = (shape for slide in Presentation(deck).slides for shape in slide.shapes)
    text = " ".join(shape.text_frame.text for shape in shapes if shape.has_text_frame)
    assert "Alder Mobile" in text and fall in text
    with zipfile.ZipFile(deck) as parts:
        assert b"D1007A" in parts.read("ppt/theme/theme1.xml").upper()
        assert logo.read_bytes() in map(parts.read, parts.namelist())


def test_no_key_mistake_or_changed_file_destroys_a_choice(lab, served):
    data = rr.datasets.survey(400, seed=3)
    data.to_csv(served / "may.csv", index=False)
    start(lab, lambda lab: lab.choose(FILES, "may.csv"))
    expect(lab.results).to_contain_text(r2(data, DRIVERS))
    for key, name in ("ArrowDown", "network_reliability"), ("ArrowUp", "recommend"):
        lab.control("Response").press(key)
        expect(lab.checkbox(name)).to_have_count(0)
    lab.group("Options", "Sample")
    lab.control("Weights").press("ArrowDown")
    expect(lab.app).to_contain_text("“Weights” is set aside")
    lab.control("Weights").press("ArrowDown")
    expect(lab.checkbox("network_reliability", ".rra-terms")).to_have_count(0)
    lab.control("Weights").press("Home")
    expect(lab.results).to_contain_text(r2(data, DRIVERS))

    lab.click("Open", ".rra-pages")
    lab.control(FILES).press("ArrowDown")  # this opens the list, and none of its files
    lab.page.keyboard.press("Escape")
    lab.enter("A file anywhere", "mya.csv")
    expect(lab.app.locator(".rra-failed")).to_contain_text("mya.csv was not opened")
    expect(lab.results).to_contain_text(r2(data, DRIVERS))

    data[:300].to_csv(served / "may.csv", index=False)
    lab.page.mouse.move(0, 0)
    lab.app.hover()
    lab.click("Read it again")
    expect(lab.results).to_contain_text("Base: 300 cases")
    expect(lab.app.locator(".rra-failed, .rra-warning:visible")).to_have_count(0)


def test_long_work_is_cancelled_and_choices_made_during_it_outlive_a_restart(lab, served):
    rr.datasets.survey(20_000).to_csv(served / "long.csv", index=False)
    spec = f'data = "long.csv"\nresponse = "recommend"\npredictors = {DRIVERS}\nresamples = 100000'
    (served / "long.toml").write_text(spec)
    status, job = lab.app.locator(".rra-status"), lab.app.locator(".rra-job")
    lab.start_app()
    lab.choose(FILES, "long.toml")
    expect(status).to_contain_text("Resampling")
    expect(lab.results).to_contain_text("network_reliability")
    lab.click("Cancel", ".rra-status")
    expect(status).to_contain_text("Cancelled.")

    lab.tab("Report")
    lab.click("Save")
    lab.click("Variables", ".rra-pages")
    lab.checkbox("sales_pressure").uncheck()
    expect(job).to_contain_text("With earlier choices, not those on the screen: recommend on 3")
    lab.click("Cancel", ".rra-job")
    expect(job).to_contain_text("Cancelled. report.pdf was not saved.")

    expect(status).to_have_class(re.compile("rra-working"))
    lab.command("docmanager:save")
    lab.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(lab.app.get_by_text("Run the cell again")).to_be_visible()
    expect(lab.app.locator("button:visible")).to_have_count(0)
    assert not (served / "report.pdf").exists()
    lab.start_app()
    lab.tab("Code")
    lab.choose(FILES, "survey.csv")
    lab.choose("Response", "coverage")
    expect(lab.results).to_contain_text('response = "coverage"')
    lab.click("Restore last choices")
    expect(lab.results).to_contain_text("long.csv")
    expect(lab.results).to_contain_text("value_for_money")
    expect(lab.results).not_to_contain_text("sales_pressure")


def test_an_upload_s_results_and_choices_outlive_the_kernel_and_are_exported(lab, tmp_path):
    page, data = lab.page, rr.datasets.survey(500, seed=2)
    data.to_csv(tmp_path / "june.csv", index=False)

    start(lab, lambda lab: lab.upload(tmp_path / "june.csv"))
    lab.click("Document", ".rra-pages")
    lab.enter("Client", "Acme Mobile")
    wanted, snapshot = r2(data, DRIVERS), page.locator(".rra-snapshot")
    expect(snapshot).to_contain_text("Acme Mobile")
    expect(snapshot).to_contain_text(wanted)
    expect(snapshot).to_be_hidden()
    lab.command("docmanager:save")
    page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect(lab.app.get_by_text("Run the cell again")).to_be_visible()
    lab.open(NOTEBOOK)
    expect(snapshot.get_by_text(wanted).first).to_be_visible()
    expect(page.locator(".jp-OutputArea-child:visible")).to_have_count(1)

    page.get_by_role("menuitem", name="File", exact=True).click()
    page.get_by_text("Save and Export Notebook As").click()
    expect(page.get_by_text("Regreport", exact=True)).to_be_visible()
    with page.expect_download() as download:
        page.get_by_text("Regreport_pdf", exact=True).click()
    download.value.save_as(tmp_path / "export.pdf")
    cover, *pages = (own.extract_text() for own in PdfReader(tmp_path / "export.pdf").pages)
    assert "Acme Mobile" in cover and any(wanted in text for text in pages)
    refused = without_token(lab, f"nbconvert/regreport_pdf/{NOTEBOOK}")
    assert refused.getheader("Location").startswith("/login")

    lab.start_app()
    lab.click("Restore last choices")
    lab.tab("Model")
    expect(lab.results).to_contain_text(wanted)


def test_an_upload_may_be_larger_than_the_server_s_largest_message(lab, served, tmp_path):
    data = rr.datasets.survey(500).assign(remark="very " * 5000)
    data.to_csv(big := tmp_path / "big.csv", index=False)
    assert big.stat().st_size > 10 * 2**20  # Tornado's default, which this server has
    start(lab, lambda lab: lab.upload(big))
    expect(lab.results).to_contain_text(r2(data, DRIVERS))
    assert (served / "big.csv").read_bytes() == big.read_bytes()


def test_a_reloaded_page_says_that_its_results_are_no_longer_kept(lab, served):
    data, warning = pd.read_csv(served / "survey.csv"), lab.app.locator(".rra-behind")
    start(lab)
    expect(lab.page.locator(".rra-snapshot")).to_contain_text(r2(data, DRIVERS))
    expect(warning).to_have_css("display", "none")
    lab.command("docmanager:save")
    lab.open(NOTEBOOK)
    expect(warning).to_be_visible()
    lab.checkbox("sales_pressure").uncheck()
    expect(lab.results).to_contain_text(r2(data, DRIVERS[:2]))


def test_a_slider_gives_new_numbers_after_the_page_is_reloaded(lab, served):
    source = (
        "import ipywidgets, regreport as rr\n"
        "from regreport.notebook.app import live\n"
        "rows = ipywidgets.IntSlider(200, min=200, max=300, step=100)\n"
        f"fit = lambda: rr.Analysis(rr.datasets.survey(rows.value), 'recommend', {DRIVERS}).fit()\n"
        "live(fit, [rows])"
    )
    notebook = nbformat.read(served / NOTEBOOK, 4)
    notebook.cells = [nbformat.v4.new_code_cell(source)]
    nbformat.write(notebook, served / "slider.ipynb")
    lab.command("docmanager:save")
    lab.open("slider.ipynb")
    lab.command("notebook:run-all-cells")
    shown = lab.page.locator(".jp-NotebookPanel:visible .rr:visible")
    expect(shown).to_contain_text(r2(rr.datasets.survey(200), DRIVERS))
    lab.command("docmanager:save")
    lab.open("slider.ipynb")
    lab.page.get_by_role("slider").press("ArrowRight")
    expect(shown).to_contain_text(r2(rr.datasets.survey(300), DRIVERS))
