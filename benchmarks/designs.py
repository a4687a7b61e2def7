"""Simulated data for the benchmarks. The response is the last column, `y`."""

import numpy as np
import pandas as pd

THEMES = 5


def simulated(design: str, terms: int, rows: int, seed: int) -> pd.DataFrame:
    """`ratings`, `half-true`, `noise`, `weighted`, `categorical` or `ill-conditioned`."""
    random = np.random.default_rng([seed, terms, rows, *design.encode()])
    x = random.standard_normal((terms, rows)).T
    slopes = random.permutation(terms) % 2 * 1.0
    if design == "noise":
        slopes[:] = 0
    elif design == "ill-conditioned":  # as in Beal's design, 1 - R² is near 1e-11
        x *= 10 ** np.linspace(0, 3.5, terms)
        x[:, 1::8] += 30 * x[:, : terms - 1 : 8]
        slopes *= random.uniform(10, 100, terms)
    elif design != "half-true":  # 1-10 ratings that share a halo, and a theme with some others
        themes = random.standard_normal((rows, THEMES))[:, random.integers(THEMES, size=terms)]
        halo = random.standard_normal((rows, 1)) * random.uniform(0.7, 1.3, terms)
        x = np.clip(np.rint(6 + 1.2 * (x + halo + 0.7 * themes)), 1, 10)
        slopes = random.dirichlet(np.full(terms, 0.5))
    frame = pd.DataFrame(x, columns=[f"x{term + 1}" for term in range(terms)])
    y = x @ slopes + random.standard_normal(rows)
    if design == "categorical":
        for name, levels in zip(frame.columns, (3, 5, 12), strict=False):
            codes = random.integers(levels, size=rows)
            frame[name] = pd.Categorical.from_codes(codes, [*"abcdefghijkl"[:levels]])
            y += random.normal(0, 0.2, levels)[codes]
    if design == "weighted":
        frame["weight"] = random.lognormal(0, 0.5, rows)
    frame["y"] = y
    return frame


def answered(family: str, terms: int, rows: int, seed: int) -> pd.DataFrame:
    """`ratings`, with a response of five points, or for `logistic` whether it is in the top two."""
    frame = simulated("ratings", terms, rows, seed)
    points = 1 + np.digitize(frame["y"], frame["y"].quantile([0.1, 0.3, 0.6, 0.85]))
    return frame.assign(y=points if family == "ordinal" else 1 * (points >= 4))


def wide_tracker(
    respondents: int, drivers: int, brands: int, waves: int, seed: int
) -> pd.DataFrame:
    """A monthly tracker of any size: `date`, `weight`, and `ratings` such as `x3_b1` and `y_b1`."""
    random = np.random.default_rng(seed)
    long = simulated("ratings", drivers, respondents * brands, seed)
    long["y"] = long["y"].round().clip(0, 10)
    months = pd.date_range(end="2025-12-01", periods=waves, freq="MS")
    columns = {
        "date": months[np.arange(respondents) * waves // respondents],
        "weight": random.lognormal(0, 0.3, respondents),
    }
    for name, ratings in long.items():
        each = ratings.to_numpy().reshape(brands, respondents)
        columns |= {f"{name}_b{brand}": own for brand, own in enumerate(each, 1)}
    return pd.DataFrame(columns)
