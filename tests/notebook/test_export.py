"""The exporters, and the notebooks that come with the project."""

import base64
import io
import mimetypes
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import papermill
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure
from nbclient import execute
from nbconvert import get_exporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from pypdf import PdfReader

import regreport as rr
from regreport.document.blocks import MIME_TYPE

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def png():
    Figure(figsize=(1, 1)).savefig(stream := io.BytesIO(), format="png")
    return base64.b64encode(stream.getvalue()).decode()


def showing(*outputs, **metadata):
    made = [own if "output_type" in own else new_output("display_data", own) for own in outputs]
    return new_code_cell("secret_code()", outputs=made, metadata=metadata)


def exported(*cells, metadata=(), name="regreport", **settings):
    made = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    notebook = new_notebook(cells=made, metadata=dict(metadata))
    content, resources = get_exporter(name)(**settings).from_notebook_node(notebook)
    assert resources["output_extension"] == (".html" if name == "regreport" else ".pdf")
    return BeautifulSoup(content, "html.parser") if name == "regreport" else content


def texts(page, selector):
    return [" ".join(tag.get_text(" ").split()) for tag in page.select(selector)]


def pdf_text(content):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(content).pages).split())


def test_headings_make_the_title_and_sections_and_results_their_exhibits():
    fit = rr.Analysis("survey.csv", "recommend", ["coverage"]).fit()
    cells = [
        "# Loyalty\n\nIn *brief*.\n\n## Imports",
        showing(),
        "## Model\n\n### Detail",
        showing(fit._repr_mimebundle_(), {"image/png": png()}),
        "## Appendix\n\nMore.",
    ]
    page = exported(*cells)
    assert texts(page, "h1") == ["Loyalty"]
    assert texts(page, "h2") == ["1 Introduction", "2 Model", "A1 Appendix"]
    assert "Detail" in texts(page, "h3")
    r2 = f"{fit.criteria['r2']:.4f}"
    assert r2 in texts(page, "td")
    assert "secret_code" not in str(page)
    pdf = io.BytesIO(exported(*cells, name="regreport-pdf"))
    assert r2 in pdf_text(pdf)
    assert sum(len(own.images) for own in PdfReader(pdf).pages) == 1


def test_the_cover_takes_the_command_line_then_papermill_then_the_metadata():
    metadata = {
        "authors": [{"name": "Research team"}],
        "regreport": {"client": "Old", "title": "Stored", "date": "2026-03-01"},
        "papermill": {"parameters": {"client": "Acme", "title": "June", "date": "not ours"}},
    }
    page = exported("# Heading\n\nText", metadata=metadata, title="Typed")
    assert texts(page, "h1, dd") == ["Typed", "Acme", "Research team", "1 March 2026"]
    with pytest.raises(rr.SpecError, match="Did you mean 'client'"):
        exported("Text", metadata={"regreport": {"clint": "Acme"}})


def test_the_cover_takes_what_was_set_in_the_app():
    Path("acme.png").write_bytes(base64.b64decode(png()))
    report = {"title": "Tracker", "client": "Acme", "logo": "acme.png", "templates": "absent"}
    record = {"spec": rr.Spec.of({"response": "y", "report": report}).to_toml()}
    widget = {"application/vnd.jupyter.widget-view+json": {"model_id": "1"}}
    app = new_output("display_data", {"text/plain": "Results"}, metadata={"regreport": record})
    page = exported("# Heading", showing(widget, app), author="Us")
    assert texts(page, "h1, .rr-subtitle, dd")[:4] == ["Tracker", "Heading", "Acme", "Us"]
    assert page.select("header img")
    assert "Not kept" not in page.get_text()


def test_a_heading_with_only_subsections_is_kept():
    page = exported("# Title", "# Part", "## One\n\nText", "# Empty", "# Setup", showing())
    assert texts(page, "h2, h3") == ["1 Part", "One", "2 Empty"]


def test_what_is_not_for_the_client_is_left_out():
    widget = {"application/vnd.jupyter.widget-view+json": {"model_id": "1"}, "text/plain": "secret"}
    page = exported(
        "TabContent <!-- secret note --> <b>here</b> `<b>` <script>secret()</script>",
        new_markdown_cell("secret", metadata={"tags": ["remove-cell"]}),
        nbformat.v4.new_raw_cell("secret"),
        showing({"text/plain": "secret"}, tags=["remove_output"]),
        showing(
            widget,
            new_output("stream", name="stderr", text="secret warning"),
            new_output("stream", name="stdout", text="\rsecret 5%\rsecret 100%\nPrinted\r\n"),
            {"text/plain": "<secret.Object at 0x1f>"},
            {"text/html": "<script>secret()</script>"},
            new_output("error", ename="KeyError", evalue="secret", traceback=["secret"]),
        ),
        showing({"text/plain": "Text(0.5, 1.0, 'secret')"}, {"image/png": png()}),
    )
    assert "secret" not in str(page)
    assert "Not kept from the notebook: an interactive control" in page.get_text()
    assert texts(page, "main strong, main code, main pre") == ["here", "<b>", "Printed"]
    assert "A result is missing" in page.get_text()


def test_pandas_tables_keep_each_number_under_its_heading():
    rows = pd.MultiIndex.from_product([["North", "<South>"], [1, 2]], names=["region", "wave"])
    columns = pd.MultiIndex.from_product([["score"], ["mean", "sd"]])
    frame = pd.DataFrame([[1.5, 2], [3.5, None], [5.5, 6], [7.5, 8]], rows, columns)
    simple = pd.DataFrame({"year": [2024]})
    page = exported(showing(*({"text/html": own._repr_html_()} for own in (frame, simple))))
    assert [texts(row, "th, td") for row in page.select("main tr")] == [
        ["region", "wave", "score mean", "score sd"],
        ["North", "1", "1.5", "2.0"],
        ["North", "2", "3.5", "–"],
        ["<South>", "1", "5.5", "6.0"],
        ["<South>", "2", "7.5", "8.0"],
        ["", "year"],
        ["0", "2024"],
    ]


def test_attached_and_local_images_are_kept_and_remote_ones_are_not_fetched():
    Path("my plot.png").write_bytes(base64.b64decode(png()))
    cell = new_markdown_cell(
        '![One](attachment:a.png)\n\n![Two](my%20plot.png)\n\n<img src="my plot.png" alt="Three">'
        "\n\n![Four](https://example.invalid/a.png) ![Five](survey.csv)",
        attachments={"a.png": {"image/png": png()}},
    )
    page = exported(cell)
    assert [image["alt"] for image in page.select("main img")] == ["One", "Two", "Three"]
    assert "example.invalid" not in str(page)
    assert ["Four" in note or "Five" in note for note in texts(page, "main em")] == [True, True]


def test_an_image_s_type_does_not_depend_on_the_machine(monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: (None, None))
    Path("PLOT.PNG").write_bytes(base64.b64decode(png()))
    assert exported("![One](PLOT.PNG)").select_one("main img")["alt"] == "One"


def test_results_of_another_version_are_refused():
    with pytest.raises(rr.OutputError, match="Run it again"):
        exported(showing({MIME_TYPE: {"version": 2, "blocks": []}}))


def test_execute_exports_the_app_s_results_and_leaves_the_user_s_plots_alone():
    cells = [
        "import matplotlib, matplotlib.pyplot as plt\nplt.close(plt.figure())",
        "before = dict(matplotlib.rcParams)\nimport regreport as rr",
        'analysis = rr.Analysis("survey.csv", "recommend", ["coverage", "app_ease"])',
        "analysis.explore()",
        "assert dict(matplotlib.rcParams) == before and not plt.get_fignums()\nplt.plot([1, 2])",
    ]
    nbformat.write(new_notebook(cells=[*map(new_code_cell, cells)]), "study.ipynb")
    command = "nbconvert --to regreport --execute study.ipynb --RegreportExporter.client=Acme"
    subprocess.run([sys.executable, "-m", *command.split()], check=True, capture_output=True)
    page = BeautifulSoup(Path("study.html").read_text(encoding="utf-8"), "html.parser")
    shares = rr.Analysis("survey.csv", "recommend", ["coverage", "app_ease"]).importance().table
    assert f"{shares.at['coverage', 'theil_share']:.1%}" in texts(page, "td")
    assert len(page.select("main img")) == 1
    assert "Acme" in texts(page, "dd")
    assert "running notebook" not in page.get_text()


def test_the_report_notebook_takes_papermill_s_parameters():
    given = {"data": "survey.csv", "response": "coverage", "predictors": ["app_ease", "data*"]}
    parameters = given | {"by": "region", "title": "June coverage", "client": "Acme"}
    papermill.execute_notebook(
        NOTEBOOKS / "report.ipynb", "june.ipynb", parameters, progress_bar=False
    )
    text = pdf_text(io.BytesIO(get_exporter("regreport-pdf")().from_filename("june.ipynb")[0]))
    assert f"{rr.Analysis(**given).select('sbc').fit.criteria['r2']:.4f}" in text
    assert all(words in text for words in ("June coverage", "Acme", "How the segments differ"))
    assert "papermill" not in text


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_every_notebook_runs_and_exports(path):
    notebook = execute(nbformat.read(path, 4), timeout=180)
    # nbclient answers an Output widget on the socket where it waits for the cell's reply. A reply
    # that arrives just then goes unnoticed, and the run hangs. `interact` makes such a widget.
    assert "OutputModel" not in str(notebook.metadata.get("widgets"))
    page = BeautifulSoup(get_exporter("regreport")().from_notebook_node(notebook)[0], "html.parser")
    assert page.select("main figure")
