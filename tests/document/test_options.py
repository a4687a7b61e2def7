"""Making the report one's own, what it records, and what it must not hold."""

import datetime
import hashlib
import tomllib

import numpy as np
import pytest
from PIL import Image

import regreport as rr
from regreport.document.blocks import Callout, Table
from regreport.document.compose import theme_of
from regreport.document.theme import DEFAULT_COLORS
from regreport.stats.inference import row_source
from tests.document.cases import analysis, blocks, document, edge, linear, section, table, words


def test_the_cover_and_the_theme(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "Logo.PNG")
    cover = {"title": "T", "client": "C", "author": "A", "date": datetime.date(2020, 2, 29)}
    look = {"colors": "#112233", "font": "DejaVu Sans", "paper": "letter"}
    report = edge("demo").report(**cover, **look, logo=tmp_path / "Logo.PNG", sections="data")
    assert report.document.model_dump(include=set(cover)) == cover
    theme = report.document.theme
    assert theme.colors == ("#112233", *DEFAULT_COLORS[1:])
    assert (theme.font, theme.paper) == ("DejaVu Sans", "letter")
    assert theme.logo.media_type == "image/png"
    assert theme.logo.content == (tmp_path / "Logo.PNG").read_bytes()


def test_a_brand_colour_is_not_used_twice():
    colors = theme_of(rr.ReportSpec(colors=[DEFAULT_COLORS[1]])).colors
    assert sorted(colors) == sorted(DEFAULT_COLORS)


def test_a_default_colour_that_looks_like_the_brands_is_passed_over():
    green, orange = DEFAULT_COLORS[3], DEFAULT_COLORS[1]
    assert green not in theme_of(rr.ReportSpec(colors=["#0b5d4b"])).colors[:5]
    assert orange not in theme_of(rr.ReportSpec(colors=["#e07b20"])).colors[:4]


def test_a_table_in_memory_is_not_called_by_its_class():
    source = edge("one predictor").report(sections="data").document.provenance
    assert source.data_name == "Supplied as a table, not as a file"


@pytest.mark.parametrize(("name", "message"), [("a.png", "Cannot read"), ("a.bmp", "PNG, JPEG")])
def test_a_bad_logo_is_named(tmp_path, name, message):
    with pytest.raises(rr.SpecError, match=message):
        edge("demo").report(logo=tmp_path / name)


def test_sections_come_in_the_order_given_and_once():
    order = ["data", "findings", "segments", "regression", "data"]
    sections = edge("demo").report(sections=order).document.sections
    assert [(own.name, own.appendix) for own in sections] == [
        ("data", False),
        ("findings", False),
        ("regression", True),
    ]


def test_a_section_that_does_not_apply_leaves_a_word_why():
    assert "“Priorities” is left out. Fewer than three drivers" in words(
        section(document("two predictors"), "methods")
    )
    alone = edge("two predictors").report(sections="priorities").document
    assert "Fewer than three drivers" in words(section(alone, "priorities"))


def test_commentary_is_kept_even_where_the_section_does_not_apply():
    commentary = {"data": "# Note\nSee **this**.", "priorities": "Mine\n\n|a|b|\n|-|-|\n|1|2|"}
    report = edge("two predictors").report(commentary=commentary).document
    (comment,) = blocks(section(report, "data"), Callout)
    assert comment.tone == "comment"
    assert [span.text for part in comment.content for span in part.spans if span.bold] == [
        "Note",
        "this",
    ]
    assert "Mine" in words(section(report, "priorities"))
    assert blocks(section(report, "priorities"), Table)[0].header == ("a", "b")


@pytest.mark.parametrize(
    ("model", "terms", "optimistic"), [("aic", ["x1", "x2"], True), (["x3"], ["x3"], False)]
)
def test_the_chosen_model(model, terms, optimistic):
    report = analysis(linear([1, 0.5, 0])).report(model=model, sections="regression").document
    shown = table(report.sections[0], "Coefficients of the chosen")
    assert shown.index.tolist() == ["Intercept", *terms]
    assert ("optimistic" in words(*report.sections)) == optimistic


def test_a_mistyped_model_is_an_error_with_a_suggestion():
    with pytest.raises(rr.SpecError, match="coverage"):
        edge("demo").report(model=["coverge"], sections="findings")


def test_provenance_makes_the_report_again_and_holds_no_path(tmp_path, monkeypatch):
    folder = tmp_path / "secret client"
    folder.mkdir()
    linear([1, 0.5]).to_csv(folder / "wave.csv", index=False)
    Image.new("RGB", (8, 8)).save(folder / "logo.png")
    options = {"logo": folder / "logo.png", "templates": folder / "house", "date": "2020-01-02"}
    report = analysis(folder / "wave.csv", seed=7).report(**options).document
    source = report.provenance
    assert "secret client" not in report.model_dump_json()
    assert source.data_name == tomllib.loads(source.spec)["data"] == "wave.csv"
    assert source.data_sha256 == hashlib.sha256((folder / "wave.csv").read_bytes()).hexdigest()
    assert source.versions["numpy"] == np.__version__
    assert rr.Analysis.from_spec(rr.Spec.from_toml(source.spec, folder)).report().document == report


def test_a_large_data_set_gives_a_small_report_that_owns_up_to_its_sample():
    large = analysis(linear([1, 0.5], n=2 * row_source.SAMPLE_ROWS), resamples=10).report()
    for name in ("importance", "stability", "residuals"):
        assert "sample of" in words(section(large.document, name))
    assert len(large.render(".html")[".html"]) < 1_000_000
