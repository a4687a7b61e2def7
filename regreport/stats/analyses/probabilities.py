"""The tables that only a logistic or ordinal fit has."""

import numpy as np
import pandas as pd
from scipy import special

from regreport.arrays import Floats
from regreport.errors import UndefinedError
from regreport.stats.inference.distributions import f_log_p_value, holm
from regreport.stats.model import ProbabilityModel, TermNames
from regreport.stats.problem import Problem, remembered

MOST_GROUPS = 10
CASES_PER_GROUP = 20
MOST_FREED_SLOPES = 2000


def probability_model(problem: Problem, purpose: str) -> ProbabilityModel:
    if not isinstance(problem.model, ProbabilityModel):
        raise UndefinedError(
            f"A linear model has no {purpose}.", "Set family to 'logistic' or 'ordinal'."
        )
    return problem.model


def top_share(problem: Problem) -> float:
    """The weighted share of the cases that give the highest answer."""
    model, sample = probability_model(problem, "highest answer"), problem.sample()
    if len(model.levels) == 2:  # the mean of all the rows gives it, where a sample might not
        return float((model.moments().means[-1] - model.levels[0]) / np.ptp(model.levels))
    return float(np.average(sample.values[0][-1] == model.levels[-1], weights=sample.weights))


def mean_with_limits(
    problem: Problem, names: TermNames, columns: Floats, worth: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each row's expected `worth`, with limits from the logit scale that stay in its range."""
    lowest, span = worth.min(), np.ptp(worth)
    model = probability_model(problem, "probabilities")
    chance, gradients = model.mean_of((worth - lowest) / span, names, columns)
    variances, df = problem.estimate(names, True).variances(gradients.T)
    bounded = np.clip(chance, 1e-300, 1 - 1e-16)
    margin = problem.confidence.t_critical(df) * np.sqrt(variances) / (bounded * (1 - bounded))
    low, high = (special.expit(special.logit(bounded) + side * margin) for side in (-1, 1))
    return lowest + span * chance, lowest + span * low, lowest + span * high


def probabilities(
    problem: Problem, names: TermNames, columns: Floats, index: pd.Index
) -> pd.DataFrame:
    levels = probability_model(problem, "probabilities").levels
    parts = [mean_with_limits(problem, names, columns, worth) for worth in np.eye(len(levels))]
    headings = pd.MultiIndex.from_product([("probability", "low", "high"), levels])
    return pd.DataFrame(np.transpose(parts).reshape(len(index), -1), index, headings)


def likelihood_ratio(problem: Problem, names: TermNames) -> dict[str, float]:
    """Where errors are not model-based, it is scaled as they scale Wald's test."""
    drop = probability_model(problem, "likelihood-ratio test").likelihood_ratio(names)
    fitted = problem.estimate(names, True)
    slopes = fitted.effects[fitted.intercepts :]
    f, df1, df2 = fitted.test(np.eye(len(fitted.effects))[fitted.intercepts :])
    with np.errstate(all="ignore"):
        f = f * drop / (slopes @ slopes)
    p = np.exp(f_log_p_value(f, df1, df2))
    return {"chi_square": float(f * len(slopes)), "df": len(slopes), "p": float(p)}


@remembered
def calibration(problem: Problem, names: TermNames, min_base: int = 1) -> pd.DataFrame:
    """Each group has at least `min_base` cases, or clusters where there are any."""
    model, sample = probability_model(problem, "calibration"), problem.sample()
    values, levels = sample.values[0], np.array(model.levels)
    weights = np.ones(sample.size) if sample.weights is None else sample.weights
    count = int(np.clip(sample.size // CASES_PER_GROUP, 2, MOST_GROUPS))
    units = np.arange(sample.size) if sample.clusters is None else sample.clusters
    parts = {}
    for level in levels[1:]:
        chance = model.mean_of(1.0 * (levels >= level), names, values[problem.columns_of(names)])[0]
        groups = _merged(_groups(chance.round(12), count), units, min_base)
        total = np.bincount(groups, weights)
        observed = np.bincount(groups, weights * (values[-1] >= level)) / total
        base = total**2 / np.bincount(groups, weights**2) * problem.n / problem.sampling.kish
        low, high = problem.confidence.wilson(observed, base)
        columns = {
            "cases": np.bincount(groups),
            "predicted": np.bincount(groups, weights * chance) / total,
            "observed": observed,
            "low": low,
            "high": high,
        }
        parts[level] = pd.DataFrame(columns, pd.RangeIndex(1, len(total) + 1, name="group"))
    return pd.concat(parts, names=["at_least"])


def _groups(chances: Floats, count: int) -> np.ndarray:
    """Of about equal size, numbered from 0. Equal values stay together."""
    _, places, ties = np.unique(chances, return_inverse=True, return_counts=True)
    middle_ranks = ties.cumsum() - ties / 2
    return np.unique(middle_ranks * count // len(chances), return_inverse=True)[1][places]


def _merged(groups: np.ndarray, units: np.ndarray, min_base: int) -> np.ndarray:
    """A group with too few different units joins its neighbour."""
    while (sizes := pd.Series(units).groupby(groups).nunique()).min() < min_base:
        if len(sizes) == 1:
            raise UndefinedError("There are too few cases to show the model’s calibration.")
        groups = groups - (groups >= max(sizes.idxmin(), 1))
    return groups


@remembered
def proportional_odds(problem: Problem, names: TermNames) -> pd.DataFrame:
    model, columns = probability_model(problem, "odds"), len(problem.columns_of(names))
    if len(model.levels) < 3 or not names:
        raise UndefinedError(
            "The test of proportional odds needs a predictor, and a response with three or more "
            "levels."
        )
    if (freed := columns * (len(model.levels) - 2)) > min(MOST_FREED_SLOPES, problem.n):
        raise UndefinedError(
            f"The test of proportional odds would need {freed:,} more slopes, which is too many."
        )
    chi_square, df, referred = np.transpose(model.parallel_slopes(names))
    error_df = problem.sampling.error_df(1) if problem.sampling.errors == "design" else np.inf
    p = np.exp(f_log_p_value(chi_square / df, referred, error_df))
    table = {"chi_square": chi_square, "df": df.astype(int), "p": p}
    table["p_holm"] = np.append(p[0], holm(p[1:]))
    return pd.DataFrame(table, pd.Index(["All terms", *names], name="term"))
