"""Simulated example data: a customer survey, and the designs of the two papers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.data.names import match_names
from regreport.errors import SpecError


class _Rating(NamedTuple):
    label: str
    theme: str
    mean: float
    """On the 1-10 scale, before rounding."""
    halo: float
    """Its correlation with the customer's general goodwill."""
    effect: float
    """Points of recommendation for each point of the rating."""


_DRIVERS = {
    "network_reliability": _Rating("Network reliability", "network", 7.3, 0.55, 0.36),
    "data_speed": _Rating("Data speed", "network", 7.0, 0.50, 0.10),
    "coverage": _Rating("Coverage where you live", "network", 7.6, 0.45, 0.07),
    "value_for_money": _Rating("Value for money", "price", 5.6, 0.55, 0.26),
    "billing_clarity": _Rating("Clarity of bills", "price", 6.4, 0.45, 0.09),
    "plan_choice": _Rating("Choice of plans", "price", 6.8, 0.40, 0.0),
    "problem_resolution": _Rating("Getting problems solved", "service", 5.9, 0.50, 0.19),
    "staff_courtesy": _Rating("Courtesy of staff", "service", 7.9, 0.45, 0.04),
    "app_ease": _Rating("Ease of using the app", "digital", 7.4, 0.35, 0.11),
    "website_design": _Rating("Look of the website", "digital", 6.9, 0.30, 0.0),
    "sales_pressure": _Rating("Pressure to buy extras", "selling", 4.4, -0.25, -0.16),
    "store_convenience": _Rating("Convenience of stores", "stores", 6.2, 0.25, 0.04),
}
# Each region's share of the sample, and of the customers.
_REGIONS = {
    "North": (0.26, 0.22),
    "South": (0.29, 0.32),
    "East": (0.24, 0.25),
    "West": (0.21, 0.21),
}
_WAVES = ("2025 Q1", "2025 Q2", "2025 Q3", "2025 Q4")
_THEME_LOADING = 0.5
_RATING_SPREAD = 1.7
_NORTHERN_COVERAGE_EFFECT = 0.45

SURVEY_OPTIONS: dict[str, Any] = {
    "response": "recommend",
    "predictors": list(_DRIVERS),
    "labels": {"recommend": "Likelihood to recommend"}
    | {name: driver.label for name, driver in _DRIVERS.items()}
    | {"region": "Region", "wave": "Wave"},
}
"""The options of the demo: `Analysis(survey(), **SURVEY_OPTIONS)`."""


def survey(n: int = 1000, seed: int = 1) -> pd.DataFrame:
    """A simulated survey of a mobile network's customers. Nobody was interviewed.

    `recommend` (0-10) depends on twelve correlated 1-10 ratings: most on `network_reliability`,
    `value_for_money` and `problem_resolution`, negatively on `sales_pressure`, and not at all on
    `plan_choice` and `website_design`. `coverage` matters far more in the North than in the other
    regions. The waves do not differ. `weight` has a mean of about 1.

    Parameters
    ----------
    n, seed : int
        The number of rows, and the seed of the simulation.

    Returns
    -------
    pandas.DataFrame
        `recommend`, the ratings, `region`, `wave` and `weight`.
    """
    random = _generator(n, seed)
    sampled, population = np.array(list(_REGIONS.values())).T
    place = random.choice(len(_REGIONS), size=n, p=sampled)
    region = np.array(list(_REGIONS))[place]
    goodwill = random.standard_normal(n)
    themes = {driver.theme: random.standard_normal(n) for driver in _DRIVERS.values()}

    ratings = {}
    liking = 7.0 + 1.15 * random.standard_normal(n)
    for name, driver in _DRIVERS.items():
        own = np.sqrt(1 - driver.halo**2 - _THEME_LOADING**2) * random.standard_normal(n)
        feeling = driver.halo * goodwill + _THEME_LOADING * themes[driver.theme] + own
        ratings[name] = _on_scale(driver.mean + _RATING_SPREAD * feeling, low=1)
        liking += driver.effect * (ratings[name] - driver.mean)
    coverage = ratings["coverage"] - _DRIVERS["coverage"].mean
    liking += _NORTHERN_COVERAGE_EFFECT * (region == "North") * coverage

    weight = (population / sampled)[place] * random.lognormal(-0.02, 0.2, n)
    wave = np.array(_WAVES)[np.arange(n) * len(_WAVES) // n]
    background = {"region": region, "wave": wave, "weight": weight.round(3)}
    return pd.DataFrame({"recommend": _on_scale(liking, low=0)} | ratings | background)


def beal(
    n: int = 1000,
    seed: int = 1,
    *,
    terms: Sequence[str] = ("x1", "x3", "x5", "x8"),
    intercept: bool = True,
) -> pd.DataFrame:
    """Beal's ten simulated predictors, and a `y` that depends on `terms`.

    The noise is N(0, 2²). The paper does not give the coefficients' distribution; they are drawn
    from U(10, 100), which reproduces its results.

    Parameters
    ----------
    n, seed : int
        The number of rows, and the seed of the simulation.
    terms : sequence of str
        The predictors in the true model.
    intercept : bool
        Whether the true model has one.

    Returns
    -------
    pandas.DataFrame
        `x1` to `x10` and `y`, with the true coefficients in `.attrs["coefficients"]`.
    """
    random = _generator(n, seed)
    x1 = random.normal(10, 5, n)
    x2 = random.lognormal(0, 3, n)
    x3 = random.uniform(5, 15, n)
    x4 = random.normal(50, 10, n)  # as in the paper's code, whose comment says otherwise
    x5 = x1 + x4 + random.standard_normal(n)
    x6 = 5 + 2 * x2 + random.exponential(3, n)
    x7 = 0.5 * random.lognormal(0, 4, n)
    x8 = random.uniform(10, 18, n)
    x9 = x2 + x8 + random.normal(0, 2, n)
    x10 = 20 + x7 + random.normal(0, 9, n)
    columns = {f"x{i}": x for i, x in enumerate((x1, x2, x3, x4, x5, x6, x7, x8, x9, x10), 1)}

    planted = {"Intercept": np.ones(n)} if intercept else {}
    planted |= {name: columns[name] for name in match_names(terms, columns, "terms")}
    coefficients = {name: random.uniform(10, 100) for name in planted}
    y = sum((coefficients[name] * x for name, x in planted.items()), random.normal(0, 2, n))
    frame = pd.DataFrame(columns | {"y": y})
    frame.attrs["coefficients"] = coefficients
    return frame


def collinearity(rho: float = 0.7, n: int = 1000, seed: int = 1) -> pd.DataFrame:
    """Retzer and Pflughoeft's simulated design: y = x1 + x3 + N(0, 1), with x4 a proxy for x3.

    Each predictor is N(10, 2²), and x3 and x4 correlate at `rho`. The response and x4's formula
    are those that fit the paper's tables: it does not state the one and misprints the other.

    Parameters
    ----------
    rho : float
        From -1 to 1.
    n, seed : int
        The number of rows, and the seed of the simulation.

    Returns
    -------
    pandas.DataFrame
        `x1` to `x4` and `y`.
    """
    if not -1 <= rho <= 1:
        raise SpecError(f"rho is a correlation, so it must be from -1 to 1, not {rho!r}.")
    random = _generator(n, seed)
    x1, x2, x3 = random.normal(10, 2, (3, n))
    x4 = 10 + rho * (x3 - 10) + 2 * np.sqrt(1 - rho**2) * random.standard_normal(n)
    y = x1 + x3 + random.standard_normal(n)
    return pd.DataFrame({"x1": x1, "x2": x2, "x3": x3, "x4": x4, "y": y})


def _generator(n: int, seed: int) -> np.random.Generator:
    if n < 1 or seed < 0:
        raise SpecError(f"n must be at least 1 and seed at least 0, not {n!r} and {seed!r}.")
    return np.random.default_rng(seed)


def _on_scale(feeling: Floats, low: int) -> np.ndarray:
    return feeling.round().clip(low, 10).astype(np.int64)
