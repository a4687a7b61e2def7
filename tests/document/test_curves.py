"""What a report says and draws of curves, logs and the kind of standard errors."""

from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import regreport as rr
from regreport.document.blocks import Figure


def cafes(link, rows=500, seed=6):
    """Simulated takings, which follow `link` of the music's volume."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"volume": rng.uniform(40, 90, rows), "seats": rng.normal(30, 5, rows)})
    return data.assign(takings=900 + link(data.volume) + 2 * data.seats + rng.normal(0, 15, rows))


def hill(volume):
    return -0.4 * (volume - 65) ** 2


def said(data, *sections, response="takings", **options):
    analysis = rr.Analysis(data, response, resamples=0, **options)
    return analysis.report(sections=sections).document.model_dump_json(exclude={"provenance"})


@pytest.mark.parametrize(
    ("link", "kind", "words"),
    [
        (hill, "quadratic", "is highest where “volume” is about 65,"),
        (lambda x: 0.6 * (x - 55) ** 2, "quadratic", "is lowest where “volume” is about 55,"),
        (lambda x: 90 * np.sin((x - 40) / 8), "spline", "changes direction more than once"),
        (lambda x: -0.1 * (x - 45) ** 2, "quadratic", "is lower at the top of the range"),
        (lambda x: -0.1 * (x - 20) ** 2, "quadratic", "falls as “volume” rises"),
    ],
)
def test_a_curve_is_told_by_its_shape_and_never_by_a_slope(link, kind, words):
    page = said(cafes(link), "findings", "regression", transform={"volume": kind})
    assert words in page
    assert "unit of “volume”" not in page
    assert "for “volume (" not in page
    assert "No one direction" not in page


def test_a_curve_through_noise_is_given_no_shape():
    page = said(cafes(np.zeros_like), "regression", transform={"volume": "spline"})
    assert "no clear rise or fall along “volume”" in page


@pytest.mark.parametrize(
    ("logged", "link", "words"),
    [
        (
            ["x"],
            lambda x: 50 + 20 * np.log(x),
            "each rise of 10% in “x” goes with a rise of 1.9 in",
        ),
        (["y"], lambda x: np.exp(-0.5 * x), "each extra unit of “x” goes with a fall of 39% in"),
        (["x", "y"], lambda x: x**2, "each rise of 10% in “x” goes with a rise of 21% in"),
    ],
)
def test_a_log_is_told_in_percentages(logged, link, words):
    rng = np.random.default_rng(1)
    x = rng.uniform(1, 9, 200)
    data = pd.DataFrame({"x": x, "y": link(x) * rng.lognormal(0, 0.002, 200)})
    page = said(data, "findings", response="y", transform=dict.fromkeys(logged, "log"))
    assert words[1:] in page
    assert ("on a log scale" in page) == ("y" in logged)


def test_a_transformed_rating_is_left_off_the_priority_map():
    options = {"predictors": ["network_*", "coverage", "value_for_money", "plan_choice"]}
    options |= {"weights": "weight", "transform": {"coverage": "log"}}
    page = said(rr.datasets.survey(), "priorities", response="recommend", **options)
    assert "Curved or logged, and left off: “coverage”" in page


def test_the_effect_plot_is_in_the_variables_own_units_in_every_format(tmp_path):
    data = cafes(hill)
    analysis = rr.Analysis(data, "takings", transform={"volume": "log", "takings": "log"})
    report = analysis.report(sections=["regression"])
    figure = next(b for b in report.document.sections[0].blocks if isinstance(b, Figure))
    (line,) = figure.chart.lines
    assert 40 <= line.x[0] < 43 < 87 < line.x[-1] <= 90
    assert all(800 < a < b < c < 1000 for a, b, c in zip(line.low, line.y, line.high, strict=True))
    report.save(*(tmp_path / f"r.{suffix}" for suffix in ("html", "pdf", "pptx", "xlsx")))
    assert "fill-opacity" in (tmp_path / "r.html").read_text()
    with ZipFile(tmp_path / "r.xlsx") as workbook:
        assert b">High<" in b"".join(map(workbook.read, workbook.namelist()))
    axes = analysis.fit().plot()
    assert (axes.get_xlabel(), len(axes.patches)) == ("volume", 1)


@pytest.mark.parametrize(
    ("link", "kind"), [(hill, "quadratic"), (lambda x: 60 * np.sin((x - 40) / 8), "spline")]
)
def test_the_residuals_show_a_curve_that_the_fitted_line_hides(link, kind):
    assert "misses a curve in “volume”," in said(cafes(link), "residuals")
    assert "no marked curve" in said(cafes(link), "residuals", transform={"volume": kind})


def test_uneven_spread_is_not_taken_for_a_curve():
    def curved(seed):
        rng = np.random.default_rng(seed)
        size = rng.lognormal(0, 0.7, 200)
        data = pd.DataFrame({"size": size, "y": size * (2 + rng.normal(size=200))})
        return "misses a curve" in said(data, "residuals", response="y")

    assert sum(map(curved, range(20))) <= 1


def test_the_methods_state_the_knots_the_lag_and_the_order():
    data = cafes(hill).assign(day=pd.date_range("2023-01-01", periods=500))
    analysis = rr.Analysis(data, "takings", transform={"volume": "spline"}, errors="newey_west")
    page = analysis.report(sections=["methods"]).document.model_dump_json()
    assert f"knots at {analysis.fit().problem.variables[0].basis.knots[0]:g}," in page
    assert "up to five apart in the order of “day”" in page
    assert "runs of six neighbouring rows" in page
