"""Beal's study: every subset of the predictors is the true model once, with each intercept."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats
from regreport.progress import parallel_map
from regreport.result import Result, copied, result
from regreport.spec import METHODS, Method
from regreport.stats.analyses.selection import choose_all
from regreport.stats.linear.planting import planted_in

Coefficients = tuple[float, float] | Literal["normal"]

ALPHA = 0.15
NOISE = 2.0
COEFFICIENTS = (10.0, 100.0)
GROUPS: dict[str, tuple[Method, ...]] = {
    "information criteria": ("aic", "bic", "sbc"),
    "heuristics": ("forward", "backward", "stepwise"),
    "diagnostics": ("cp", "adj_r2", "rmse"),
}
# Percent correct in Beal's paper SA05, by sample size.
PAPER = {
    1000: {"aic": 45, "bic": 46, "sbc": 96, "cp": 47, "adj_r2": 20, "rmse": 18}
    | {"forward": 29, "backward": 46, "stepwise": 54}
    | {"information criteria": 63, "heuristics": 43, "diagnostics": 28},
    100: {"aic": 42, "bic": 52, "sbc": 83, "cp": 43, "adj_r2": 17, "rmse": 18}
    | {"forward": 26, "backward": 45, "stepwise": 53}
    | {"information criteria": 59, "heuristics": 41, "diagnostics": 26},
}


@dataclass(frozen=True)
class BealSettings:
    n: int
    seed: int
    noise: float
    coefficients: Coefficients

    @property
    def calibrated(self) -> bool:
        """Whether the noise and the coefficients are those that reproduce the paper."""
        return self.noise == NOISE and self.coefficients == COEFFICIENTS


@result
class BealResult(Result):
    """A row per method: `percent_correct`, and `paper` where the paper has this sample size."""

    settings: BealSettings
    models: pd.DataFrame = copied()
    """A row per true model: its `terms`, `intercept` and `size`, and whether each method hit it."""

    @property
    def table(self) -> pd.DataFrame:
        return self._beside_paper(100 * self.models[list(METHODS)].mean().rename_axis("method"))

    @property
    def by_group(self) -> pd.DataFrame:
        """The same for the paper's three kinds of method."""
        percent = self.table.percent_correct
        means = {group: percent[list(methods)].mean() for group, methods in GROUPS.items()}
        return self._beside_paper(pd.Series(means).rename_axis("group"))

    @property
    def by_size(self) -> pd.DataFrame:
        """Percent correct: a row per number of true predictors, and a column per method."""
        return 100 * self.models.groupby("size")[list(METHODS)].mean()

    def _beside_paper(self, percent: pd.Series) -> pd.DataFrame:
        paper = pd.Series(PAPER.get(self.settings.n, {}), dtype=float).reindex(percent.index)
        return pd.DataFrame({"percent_correct": percent, "paper": paper})


def run(predictors: pd.DataFrame, settings: BealSettings) -> pd.DataFrame:
    """`BealResult.models`. All true models share the predictors, and each has its own noise."""
    p = predictors.shape[1]
    subsets = (np.arange(1, 2**p)[:, None] >> np.arange(p) & 1).astype(bool)

    def hits(intercept: bool) -> Bools:
        random = np.random.default_rng([settings.seed, 1 + intercept])
        planted = np.column_stack([np.full(len(subsets), intercept), subsets])
        coefficients = planted * _draw(settings.coefficients, planted.shape, random)
        spaces = planted_in(predictors.to_numpy(), coefficients, settings.noise, random)
        # The heuristics run in the first space, so they are told whether there is an intercept.
        choices = choose_all(spaces if intercept else spaces[::-1], ALPHA, ALPHA, brief=False)
        return ((choices.members == subsets).all(axis=2) & (choices.intercepts == intercept)).T

    found = np.concatenate(list(parallel_map("Finding true models", hits, (True, False))))
    names = predictors.columns.to_numpy()
    truths = {
        "terms": [tuple(names[subset]) for subset in subsets] * 2,
        "intercept": np.repeat([True, False], len(subsets)),
        "size": np.tile(subsets.sum(axis=1), 2),
    }
    return pd.DataFrame(truths | dict(zip(METHODS, found.T, strict=True)))


def _draw(law: Coefficients, shape: tuple[int, ...], random: np.random.Generator) -> Floats:
    return random.standard_normal(shape) if law == "normal" else random.uniform(*law, shape)
