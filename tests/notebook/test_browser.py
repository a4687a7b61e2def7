"""A consultant's day in real JupyterLab."""

from http.client import HTTPConnection

import pandas as pd
import pytest
import statsmodels.api as sm
from playwright.sync_api import expect
from pypdf import PdfReader

import regreport as rr
from tests.notebook.driver import CHROMIUM, browsing, serving

pytestmark = [
    pytest.mark.xdist_group("browser"),
    pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on the PATH"),
]
NOTEBOOK = "regreport.ipynb"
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


def start(lab, load=lambda lab: lab.choose(".rra-files", "survey.csv")):
    """A new app on the Model tab, with the three drivers ticked."""
    lab.start_app()
    lab.tab("Model")
    load(lab)
    lab.choose(".rra-response", "recommend")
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
    lab.app.locator(".rra-option-title input").fill("Why they stay")
    with lab.page.expect_download() as download:
        lab.click("Download")
    assert download.value.suggested_filename == "report.pdf"
    download.value.save_as(tmp_path / "report.pdf")
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages)
    assert "Why they stay" in text
    assert r2(data, DRIVERS[:2]) in text
    assert r2(data, DRIVERS[:1]) in text
    expect(lab.app.frame_locator("iframe").locator("h1")).to_have_text("Why they stay")


def test_cancel_a_long_run_and_go_on(lab, served):
    data = rr.datasets.survey(20_000)
    data.to_csv(served / "long.csv", index=False)
    spec = 'data = "long.csv"\nresponse = "recommend"\nresamples = 100000'
    (served / "long.toml").write_text(spec)
    lab.start_app()
    lab.choose(".rra-files", "long.toml")
    expect(lab.app.locator(".rra-status")).to_contain_text("Resampling")
    expect(lab.results).to_contain_text("network_reliability")
    lab.click("Cancel")
    expect(lab.app.locator(".rra-status")).to_contain_text("Cancelled.")
    lab.tab("Data")
    expect(lab.results).to_contain_text("20,000")
    lab.settle()


def test_an_upload_s_results_and_choices_outlive_the_kernel_and_are_exported(lab, tmp_path):
    page, data = lab.page, rr.datasets.survey(500, seed=2)
    data.to_csv(tmp_path / "june.csv", index=False)

    start(lab, lambda lab: lab.upload(tmp_path / "june.csv"))
    wanted, snapshot = r2(data, DRIVERS), page.locator(".rra-snapshot")
    expect(snapshot).to_contain_text(wanted)
    expect(snapshot).to_be_hidden()
    lab.command("docmanager:save")
    page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    lab.open(NOTEBOOK)
    expect(snapshot.get_by_text(wanted).first).to_be_visible()
    expect(page.locator(".jp-OutputArea-child:visible")).to_have_count(1)

    page.get_by_role("menuitem", name="File", exact=True).click()
    page.get_by_text("Save and Export Notebook As").click()
    expect(page.get_by_text("Regreport", exact=True)).to_be_visible()
    with page.expect_download() as download:
        page.get_by_text("Regreport-pdf", exact=True).click()
    download.value.save_as(tmp_path / "export.pdf")
    assert any(wanted in own.extract_text() for own in PdfReader(tmp_path / "export.pdf").pages)
    refused = without_token(lab, f"nbconvert/regreport-pdf/{NOTEBOOK}")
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
    lab.checkbox("sales_pressure").uncheck()
    expect(lab.results).to_contain_text(r2(data, DRIVERS[:2]))
    expect(warning).to_be_visible()
