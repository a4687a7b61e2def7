"""Rows in time order: the links again, with a trend and on Cochrane and Orcutt's differences."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.data.terms import Rows, Term, Variable
from regreport.stats.analyses.checks.nesting import cluster_df
from regreport.stats.analyses.checks.retests import Retest, refit, residuals_of
from regreport.stats.analyses.checks.structure import structure
from regreport.stats.inference.variance import unit_totals
from regreport.stats.problem import Problem, remembered

FEWEST_PERIODS = 10
SURE = 2.0
"""Standard errors by which an autocorrelation must be above 0."""
MOST_PERSISTENCE = 0.995
"""At 1, a predictor that counts the periods would become a constant."""
ITERATIONS = 2
BALANCED = 0.9
TREND = Term("(trend)", "Trend", (Variable("(trend)", "Trend"),))


class Drift(NamedTuple):
    columns: tuple[str, ...]
    """Those that give the order."""
    autocorrelation: float
    """Of the full model's residuals. Durbin and Watson's d is about twice 1 less this."""
    retest: Retest
    one_series: bool
    """Whether each period has one row."""


@remembered
def drift(problem: Problem) -> Drift | None:
    timed = structure(problem).timed
    if timed is None or problem.require_rows("checks").frequencies:
        return None
    columns, periods = timed.periods()
    rows, periods = timed.rows.take(np.flatnonzero(periods >= 0)), periods[periods >= 0]
    if periods.max(initial=0) + 1 < FEWEST_PERIODS:
        return None
    residuals = residuals_of(problem, rows)
    # Two trends can leave residuals that look independent, so the response is tried as well.
    for units in _layouts(periods):
        series = _Series(periods, units)
        found = series.autocorrelation(residuals)
        if max(found, series.autocorrelation(rows.values[-1])) > SURE / np.sqrt(series.pairs):
            retest = _retest(problem, rows, series)
            return Drift(columns, found, retest, len(periods) == periods.max() + 1)
    return None


def _layouts(periods: Ints) -> list[Ints | None]:
    """Each row's series, if the rows may be a panel; and None, for the periods' means."""
    sizes = np.bincount(periods)
    if sizes.max() == 1 or sizes.mean() < BALANCED * sizes.max():
        return [None]
    return [pd.Series(periods).groupby(periods).cumcount().to_numpy(), None]


class _Series:
    """What comes before a row: its unit's row in the last period, or else that period's mean."""

    def __init__(self, periods: Ints, units: Ints | None) -> None:
        self.periods = periods
        own = np.zeros_like(periods) if units is None else units
        self._cells, keys = pd.factorize(own * (periods.max() + 2) + periods)
        self._before = pd.Index(keys).get_indexer(keys - 1)
        self._units = keys // (periods.max() + 2)
        self.follows = self._before[self._cells] >= 0
        self.pairs = max(int(np.count_nonzero(self._before >= 0)), 1)

    def _means(self, values: Floats) -> Floats:
        return unit_totals(values, self._cells) / np.bincount(self._cells)

    def previous(self, values: Floats) -> Floats:
        """Of (columns, rows), for the rows that follow another."""
        return self._means(values)[:, self._before[self._cells][self.follows]]

    def autocorrelation(self, values: Floats) -> float:
        """About each unit's own mean, with Kendall's correction for its bias."""
        means = self._means(values[None])[0]
        means -= (np.bincount(self._units, means) / np.bincount(self._units))[self._units]
        now, before = means[self._before >= 0], means[self._before[self._before >= 0]]
        slope = float(now @ before / (before @ before or np.inf))
        return slope + (1 + 3 * slope) / (self.periods.max() + 1)


def _retest(problem: Problem, rows: Rows, series: _Series) -> Retest:
    """The search starts from plain differences: levels would understate a random walk's drift."""
    periods, control = series.periods, None
    # Differences are fitted by least squares, so they are compared with that fit to the levels.
    levels = None if problem.model.family == "linear" else refit(problem, rows, family="linear")
    if not _has_trend(rows.values[:-1], periods):
        rows, control = replace(rows, values=np.vstack([periods, rows.values])), TREND
    shared = len(periods) > periods.max() + 1
    later = replace(rows, clusters=periods if shared else None).take(np.flatnonzero(series.follows))
    previous, persistence = series.previous(rows.values), MOST_PERSISTENCE
    names = [*(control.columns if control else ()), *problem.columns]
    for step in range(ITERATIONS + 1):
        differences = replace(later, values=later.values - persistence * previous)
        fitted = refit(problem, differences, control, family="linear")
        if step < ITERATIONS:
            estimate = fitted.estimate(fitted.names, True)
            slopes = pd.Series(estimate.coefficients[estimate.intercepts :], fitted.columns)
            slopes = slopes.drop(TREND.name, errors="ignore").reindex(names, fill_value=0.0)
            errors = _detrended(rows.values[-1] - slopes.to_numpy() @ rows.values[:-1], periods)
            found = series.autocorrelation(errors)
            # Taking out a trend biases it further.
            found += (1 + found) / (periods.max() + 1)
            persistence = float(np.clip(found, 0, MOST_PERSISTENCE))
    return Retest("time_order", fitted, levels, df=cluster_df(fitted) if shared else None)


def _detrended(values: Floats, periods: Ints) -> Floats:
    return values - np.polyval(np.polyfit(periods, values, 1), periods)


def _has_trend(predictors: Floats, periods: Ints) -> bool:
    """Whether a predictor counts the periods. It then stands for the trend, and is tested."""
    centred, time = predictors - predictors.mean(axis=1, keepdims=True), periods - periods.mean()
    return bool(np.any((centred @ time) ** 2 > 0.999 * np.sum(centred**2, axis=1) * (time @ time)))
