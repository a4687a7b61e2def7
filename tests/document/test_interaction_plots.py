"""What a report shows and says of interactions."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regreport as rr
from regreport.cli.flags import flag_words, flags_of
from regreport.document.sections.interaction_plots import interaction_figures


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(21)
    frame = pd.DataFrame({name: random.normal(10, 2, 400) for name in ("cost", "wait", "size")})
    frame["area"] = random.choice(["city", "coast", "hills"], 400, p=[0.5, 0.3, 0.2])
    frame["plan"] = random.choice(["flat", "metered"], 400)
    slopes = frame.area.map({"city": 1.0, "coast": 0.3, "hills": -0.8})
    return frame.assign(y=slopes * (frame.cost - 10) + 0.3 * frame.wait + random.normal(size=400))


def said(frame, tmp_path, pairs, report=None, **options):
    analysis = rr.Analysis(frame, "y", interactions=pairs, resamples=0, **options)
    analysis.report(**report or {}).save(tmp_path / "report.json")
    return json.dumps(json.loads((tmp_path / "report.json").read_bytes()), ensure_ascii=False)


def test_plots_show_the_model_at_the_others_means(frame):
    pairs = [["area", "cost"], ["wait", "size"]]
    model = rr.Analysis(frame, "y", ["cost"], interactions=pairs).fit()
    oracle = smf.ols("y ~ cost * area + wait * size", frame).fit()
    by_area, by_size = interaction_figures(model)
    assert by_area.finding == "The link between “cost” and “y” depends on “area”"
    assert "does not clearly depend" in by_size.finding
    assert len(by_size.chart.lines) == 3
    for line, area in zip(by_area.chart.lines, ["city", "coast", "hills"], strict=True):
        points = pd.DataFrame({"cost": line.x, "area": area, **frame[["wait", "size"]].mean()})
        expected = oracle.get_prediction(points).summary_frame()
        assert np.allclose(line.y, expected["mean"])
        assert np.allclose(line.low, expected["mean_ci_lower"])
        own = frame.cost[frame.area == area].sort_values()
        assert own.iloc[4] <= line.x[0] < line.x[-1] <= own.iloc[-5]


def test_two_categories_give_their_cell_means_and_no_empty_cell(frame):
    frame = frame[(frame.area != "hills") | (frame.plan != "flat")]
    model = rr.Analysis(frame, "y", ["area"], interactions=[["plan", "area"]]).fit()
    means = frame.groupby(["area", "plan"]).y.mean()
    chart = interaction_figures(model)[0].chart
    shown = {
        (label.removeprefix("area: "), series.name.removeprefix("plan: ")): value
        for series in chart.series
        for label, value in zip(chart.labels, series.values, strict=True)
        if value is not None
    }
    assert shown == pytest.approx(means.to_dict())


def test_a_parent_is_never_given_one_slope(frame, tmp_path):
    text = said(frame, tmp_path, [["cost", "area"]])
    assert "Where “area” is “city”, each extra unit of “cost” goes with a rise of" in text
    assert "Where “area” is “hills”, each extra unit of “cost” goes with a fall of" in text
    assert "held equal, each extra unit of “wait”" in text
    assert "held equal, each extra unit of “cost”" not in text
    assert "rather than" not in text


@pytest.mark.parametrize("kind", ["cell", "number"])
def test_an_interaction_that_rests_on_few_cases_is_withheld(frame, tmp_path, kind):
    hills = frame.index[frame.area == "hills"]
    if kind == "cell":
        frame, other = frame.drop(hills[frame.plan[hills] == "flat"][2:]), "plan"
    else:
        frame, other = frame.assign(wait=frame.wait.mask(frame.index.isin(hills[2:]), 9)), "wait"
    pairs = [["area", other], ["cost", "area"]]
    text = said(frame, tmp_path, pairs)
    assert f"leaves out “area × {other}”" in text
    assert f"area: coast × {other}" not in text
    assert "cost × area: coast" in text
    assert f"area: coast × {other}" in said(frame, tmp_path, pairs, {"min_base": 1})


def test_a_rare_category_is_not_named_by_its_interaction(frame, tmp_path):
    frame = frame.assign(area=frame.area.mask(frame.index < 2, "island"))
    text = said(frame, tmp_path, [["cost", "area"]])
    assert "island" not in text
    assert "cost × area: coast" in text


@pytest.mark.parametrize("suffix", ["html", "pptx", "xlsx"])
def test_every_format_draws_each_kind(frame, tmp_path, suffix):
    pairs = [["cost", "area"], ["wait", "size"], ["area", "plan"]]
    options = {"transform": {"cost": "spline", "size": "log"}, "resamples": 0}
    report = rr.Analysis(frame, "y", interactions=pairs, **options).report(sections=["regression"])
    report.save(path := tmp_path / f"report.{suffix}")
    if suffix == "html":
        text = path.read_text(encoding="utf-8")
    else:
        with zipfile.ZipFile(path) as archive:
            text = "".join(
                archive.read(name).decode(errors="ignore") for name in archive.namelist()
            )
    for pair in ("cost and area", "wait and size", "area and plan"):
        assert f"y by {pair}" in text


def test_the_flag_reads_what_it_writes():
    flag = next(flag for flag in flags_of(rr.Spec) if flag.field_name == "interactions")
    pairs = [["price", "region"], ["Q1: cost", "a,b"]]
    words = flag_words({"interactions": pairs})
    assert words[:2] == ["--interactions", "price:region"]
    assert flag.read(words[1:]) == pairs
    for typed in ("price", "a:b:c"):
        with pytest.raises(rr.SpecError, match="two columns"):
            flag.read([typed])
