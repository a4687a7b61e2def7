"""Simulated yes/no and ordered answers, and statsmodels' fits to them."""

import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm
from statsmodels.miscmodels.ordinal_model import OrderedModel

FAMILIES = ["logistic", "ordinal"]


def survey(family, seed=0, rows=300, terms=4, levels=0):
    """Correlated predictors x0, x1..., a categorical g if it has `levels`, and the response y."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, terms)) + 0.7 * random.normal(size=(rows, 1))
    frame = pd.DataFrame(x).add_prefix("x")
    latent = x @ (0.9 * (-0.6) ** np.arange(terms)) + random.logistic(size=rows)
    if levels:
        codes = random.permutation(rows) % levels
        frame["g"] = pd.Categorical.from_codes(codes, [*"abcdef"[:levels]])
        latent += 0.6 * (codes == 1)
    return frame.assign(
        y=1 * (latent > 0.4) if family == "logistic" else 1 + np.digitize(latent, [-1.2, 0, 1.5])
    )


def sampled(family):
    """With weights, and clusters of five rows within three strata."""
    frame, random = survey(family, 7, terms=3), np.random.default_rng(7)
    store = np.arange(len(frame)) // 5
    frame["x0"] += random.normal(size=60)[store]
    return frame.assign(w=random.uniform(0.3, 3, len(frame)), store=store, area=store % 3)


def columns(frame, terms):
    if not terms:
        return frame[[]]
    return pd.get_dummies(frame[list(terms)], drop_first=True).astype(float)


def reference(frame, terms, family):
    x = columns(frame, terms)
    if family == "logistic":
        return sm.Logit(frame.y, np.c_[np.ones(len(x)), x]).fit(disp=0, tol=1e-12)
    with warnings.catch_warnings(action="ignore"):
        return OrderedModel(frame.y, x, distr="logit").fit(disp=0, method="newton")


def deviance(frame, terms, family):
    if not terms:
        counts = frame.y.value_counts().to_numpy()
        return -2 * counts @ np.log(counts / len(frame))
    return -2 * reference(frame, terms, family).llf
