import io
from pathlib import Path

import nbformat
import pytest
from pypdf import PdfReader

import regreport as rr
from regreport.document.blocks import Document, Figure, Table

NOTEBOOKS = Path(__file__).resolve().parents[2] / "notebooks"


def exhibits(report, kind):
    blocks = (block for section in report.document.sections for block in section.blocks)
    return [block for block in blocks if isinstance(block, kind)]


def column(table, heading):
    return [row[table.header.index(heading)].value for row in table.rows]


def pdf_text(report):
    pages = PdfReader(io.BytesIO(report.render(".pdf")[".pdf"])).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def test_beals_report_has_the_four_figures_and_the_caveat():
    report = rr.studies.beal().report()
    figures, (table,) = exhibits(report, Figure), exhibits(report, Table)
    assert [figure.chart.kind for figure in figures] == ["bars", "lines"] * 2
    for n, (bars, lines) in zip((1000, 100), (figures[:2], figures[2:]), strict=True):
        study = rr.studies.beal(n)
        ours, paper = study.table.loc["sbc"] / 100
        assert (bars.chart.bars[0].label, bars.chart.bars[0].value) == ("Schwarz’s SBC", ours)
        forward = next(line for line in lines.chart.lines if line.name == "Forward")
        assert forward.y == pytest.approx((study.by_size.forward / 100).tolist())
        assert column(table, f"This run, n = {n:,}")[0] == ours
        assert column(table, f"Paper, n = {n:,}")[0] == paper
    assert "a calibration, not a blind replication" in pdf_text(report)


def test_another_sample_size_leads_and_other_settings_are_declared():
    report = rr.studies.beal(n=40, noise=300).report()
    assert len(exhibits(report, Figure)) == 6
    assert "n = 40" in report.document.sections[0].headline
    assert "This run differs from that calibration" in pdf_text(report)


def test_the_collinearity_report_puts_the_papers_figures_beside_ours():
    study = rr.studies.collinearity()
    information, _, correlations, full, reduced, indices = exhibits(study.report(), Table)
    assert column(information, "Bits") == study.table.theil_bits.tolist()
    assert column(information, "Paper’s bits")[0] == 1.67258
    assert column(correlations, "x4")[2] == 0.72
    assert column(full, "Estimate") == study.full.estimate.tolist()
    assert column(reduced, "Paper’s estimate")[2] == 0.741698
    assert column(indices, "Paper’s index") == [21.9, 14.8]


@pytest.mark.parametrize(("rho", "n"), [(0, 15), (-0.9999, 15), (0.9999, 2000)])
def test_other_designs_read_well(rho, n):
    report = rr.studies.collinearity(rho, n).report()
    assert not any(
        "Paper" in heading for table in exhibits(report, Table) for heading in table.header
    )
    assert not {"nan", "None", "nan%"} & set(pdf_text(report).split())


@pytest.mark.parametrize("run", [rr.studies.beal, rr.studies.collinearity])
def test_a_study_displays_plots_and_takes_the_reports_options(run):
    study = run()
    assert "Paper" in repr(study)
    assert "<table" in study._repr_mimebundle_()["text/html"]
    assert study.plot().has_data()
    report = study.report(
        title="Ours", sections=["methods", "findings"], commentary={"findings": "Noted well."}
    )
    files = report.render(".html", ".json")
    assert Document.model_validate_json(files[".json"]) == report.document
    assert [section.name for section in report.document.sections] == ["methods", "findings"]
    assert report.document.title == "Ours"
    assert b"Noted well." in files[".html"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"commentary": {"segments": "Lost?"}}, "no section 'segments'"),
        ({"sections": ["residuals"]}, "no section 'residuals'"),
        ({"model": "aic"}, "'model'"),
        ({"titel": "Ours"}, "Did you mean 'title'"),
    ],
)
def test_an_option_that_would_be_lost_is_refused(options, message):
    with pytest.raises(rr.SpecError, match=message):
        rr.studies.collinearity().report(**options)


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [("beal", 50, "n = 50"), ("collinearity", 0.2, "Rank by bits")],
)
def test_a_notebook_runs_and_its_sliders_rerun_the_study(name, value, shown, monkeypatch):
    boxes = []
    monkeypatch.setattr("regreport.notebook.app.live_result.display", boxes.append)
    cells = nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4).cells
    names = {}
    for cell in cells:
        if cell.cell_type == "code":
            assert not cell.outputs
            exec(cell.source, names)
    result = boxes[0].children[-1]
    before = result.value
    names["sliders"][0].value = value
    assert shown in result.value
    assert result.value != before
