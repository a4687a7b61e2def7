"""Simulated example data: a customer survey, a brand tracker, and the designs of the two papers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats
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

# Each driver's mean rating, and its points of recommendation for each point of the rating.
_TRACKED = {
    "value_for_money": (6.3, 0.34),
    "network_reliability": (7.0, 0.24),
    "customer_service": (6.8, 0.27),
    "data_speed": (7.0, 0.11),
    "clear_bills": (6.6, 0.08),
    "ease_of_use": (7.3, 0.06),
    "choice_of_plans": (6.8, 0.02),
    "advertising": (6.0, 0.0),
    "indoor_coverage": (6.7, 0.06),
    "fair_contracts": (6.2, 0.05),
    "loyalty_rewards": (5.5, 0.04),
    "call_quality": (7.5, 0.04),
    "roaming": (6.1, 0.03),
    "data_privacy": (6.9, 0.03),
    "friendly_staff": (7.6, 0.02),
    "range_of_phones": (7.1, 0.02),
    "fast_delivery": (7.4, 0.01),
    "family_offers": (6.3, 0.01),
    "nearby_stores": (6.4, 0.0),
    "website_design": (7.0, 0.0),
    "sponsorships": (5.7, 0.0),
}
# Each brand's standing on every driver, and the share of people who are asked about it.
_BRANDS = {
    "Alder": (0.1, 1.0),
    "Brio": (0.4, 1.0),
    "Corvo": (0.0, 1.0),
    "Dunlin": (-0.3, 0.6),
    "Ember": (0.2, 0.4),
    "Fathom": (-0.1, 0.8),
    "Gannet": (0.3, 0.7),
    "Halcyon": (-0.4, 0.6),
    "Isola": (0.0, 0.5),
    "Juniper": (-0.2, 0.4),
}
_CLIENT = "Alder"
_CLIENT_GAPS = {"value_for_money": -1.0, "network_reliability": 0.9}
_CLIENT_LATEST_FALL = {"customer_service": 2.0}
_LATEST_QUARTER = "2025Q4"
_MOST_WAVES = 100

TRACKER_OPTIONS: dict[str, Any] = {
    "response": "recommend_{brand}",
    "predictors": ["*_{brand}"],
    "by": "brand",
    "wave": "interview_date",
    "weights": "weight",
    "labels": {"recommend_{brand}": "Likelihood to recommend"},
}
"""For a tracker of any size: `Analysis(tracker(), **TRACKER_OPTIONS).report(focus="Alder")`."""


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
    region, design_weight = _regions(n, random)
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

    weight = design_weight * random.lognormal(-0.02, 0.2, n)
    wave = np.array(_WAVES)[np.arange(n) * len(_WAVES) // n]
    background = {"region": region, "wave": wave, "weight": weight.round(3)}
    return pd.DataFrame({"recommend": _on_scale(liking, low=0)} | ratings | background)


def tracker(
    respondents: int = 2400, brands: int = 5, drivers: int = 8, waves: int = 6, seed: int = 1
) -> pd.DataFrame:
    """A simulated quarterly tracker of invented mobile networks, with a row per respondent.

    The client is Alder. It lags its competitors on `value_for_money`, which matters most, and leads
    on `network_reliability`. In the latest quarter its `customer_service` falls, and with it its
    recommendation. Nothing else changes over time. Everyone rates the first three brands, and only
    some people rate the others. Nobody was interviewed.

    Parameters
    ----------
    respondents : int
        In all the waves together. Nobody is in two.
    brands, drivers : int
        From 2 to 10, and from 3 to 21.
    waves : int
        The number of quarters, up to the end of 2025. Each has its fieldwork in its last month.
    seed : int
        The seed of the simulation.

    Returns
    -------
    pandas.DataFrame
        `respondent_id`, `interview_date`, `region` and `weight`; then `recommend_Alder` (0-10) and
        so on for each brand; then ratings (1-10) such as `value_for_money_Alder`.
    """
    random, n = _generator(respondents, seed), respondents
    _require_between("brands", brands, 2, len(_BRANDS))
    _require_between("drivers", drivers, 3, len(_TRACKED))
    _require_between("waves", waves, 1, _MOST_WAVES)
    quarters = pd.period_range(end=_LATEST_QUARTER, periods=waves, freq="Q")
    wave = np.arange(n) * waves // n
    days = pd.to_timedelta(62 + random.integers(0, 90, n) * 28 // 90, unit="D")
    region, design_weight = _regions(n, random)
    columns = {
        "respondent_id": np.arange(100_001, 100_001 + n),
        "interview_date": (quarters.start_time[wave] + days).sort_values(),
        "region": region,
        "weight": (design_weight * random.lognormal(-0.02, 0.2, n)).round(3),
    }
    generosity = random.standard_normal(n)  # it ties together one person's ratings of all brands
    tracked, latest = list(_TRACKED)[:drivers], wave == waves - 1
    answers = {
        brand: _brand_answers(brand, tracked, generosity, latest, random)
        for brand in list(_BRANDS)[:brands]
    }
    for question in ("recommend", *tracked):
        columns |= {f"{question}_{brand}": own[question] for brand, own in answers.items()}
    return pd.DataFrame(columns)


def _brand_answers(
    brand: str,
    drivers: Sequence[str],
    generosity: Floats,
    latest: Bools,
    random: np.random.Generator,
) -> dict[str, Floats]:
    n, (standing, share_asked) = len(generosity), _BRANDS[brand]
    halo = standing + 0.45 * generosity + 0.75 * random.standard_normal(n)
    liking = 7.4 + 0.4 * generosity + 1.1 * random.standard_normal(n)
    answers = {}
    for name in drivers:
        mean, effect = _TRACKED[name]
        gap: float | Floats = random.normal(0, 0.15)
        if brand == _CLIENT:
            gap = _CLIENT_GAPS.get(name, 0) - _CLIENT_LATEST_FALL.get(name, 0) * latest
        answers[name] = _on_scale(mean + gap + halo + 1.35 * random.standard_normal(n), low=1)
        liking += effect * (answers[name] - mean)
    answers["recommend"] = _on_scale(np.where(liking < 2, 0, liking), low=0)  # the angry give 0
    asked = random.random(n) < share_asked
    return {name: np.where(asked, own, np.nan) for name, own in answers.items()}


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


def _require_between(name: str, value: int, lowest: int, highest: int) -> None:
    if not lowest <= value <= highest:
        raise SpecError(f"{name} must be from {lowest} to {highest}, not {value!r}.")


def _regions(n: int, random: np.random.Generator) -> tuple[np.ndarray, Floats]:
    """Each respondent's region, and the weight that restores the regions' true shares."""
    sampled, population = np.array(list(_REGIONS.values())).T
    place = random.choice(len(_REGIONS), size=n, p=sampled)
    return np.array(list(_REGIONS))[place], (population / sampled)[place]


def _on_scale(feeling: Floats, low: int) -> np.ndarray:
    return feeling.round().clip(low, 10).astype(np.int64)
