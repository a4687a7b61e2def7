"""The weighted mean change in the predictions under each scenario, in one pass over the rows.

Its variance has two parts: that of the coefficients, by the delta method, and that of the rows
which happened to be sampled, since they decide how much room there is to move.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regreport.arrays import Floats
from regreport.data.terms import Rows
from regreport.stats.analyses.moves import Mover, Scenario, is_yes_no
from regreport.stats.inference.estimation import Estimate
from regreport.stats.inference.sampling import SamplingDesign
from regreport.stats.inference.variance import UnitSums
from regreport.stats.model import ProbabilityModel
from regreport.stats.problem import Problem

EVERYONE = -1
"""In the place of a segment's position."""
CHANGES_AT_ONCE = 1_000_000
"""Rows times scenarios, which bounds the memory of a pass."""
LARGEST_LOG_ODDS = 300


class MeanChanges(NamedTuple):
    """Of each scenario, in one group of rows."""

    change: Floats
    margin: Floats
    correlations: Floats
    """Between the scenarios' errors."""
    movers: Floats
    """The cases with an answer that can move."""
    means: Floats
    """Of the model's columns as they are."""
    level: float
    """The response's mean as it is, in the units of `change`."""
    cases: float
    units: float
    """Clusters, or else cases."""


def in_percentage_points(problem: Problem) -> bool:
    return problem.model.family == "logistic" or is_yes_no(problem.response)


@dataclass(frozen=True)
class _Predictor:
    """The pooled model, as a function of each row's linear predictor."""

    intercepts: Floats
    """On the log odds of being above each cut, if there are `rises`."""
    slopes: Floats
    rises: Floats | None
    """What passing each cut is worth, in a logistic or ordinal model."""
    logged: bool

    @property
    def straight(self) -> bool:
        return self.rises is None and not self.logged

    def at(self, linear: Floats) -> tuple[Floats, Floats]:
        """Unless `straight`: predictions less a constant, and derivatives by each intercept."""
        index = linear + self.intercepts[0]
        if self.rises is None:
            return np.exp(index), np.exp(index)[None]
        # One exponential for each row serves all the cuts.
        against = np.exp(-index.clip(-LARGEST_LOG_ODDS, LARGEST_LOG_ODDS))
        above = 1 / (1 + np.exp(self.intercepts[0] - self.intercepts)[:, None] * against)
        return self.rises @ above, self.rises[:, None] * above * (1 - above)


class _Sums(NamedTuple):
    """Of some rows. Each row's measures are 1, and then its change under each scenario."""

    totals: Floats
    gradients: Floats
    """(scenarios, intercepts + slopes)"""
    values: Floats
    """The weighted columns, and then the response."""
    counts: Floats
    """The cases, and then the movers in each scenario."""
    by_unit: UnitSums

    @classmethod
    def joined(cls, parts: Sequence["_Sums"]) -> "_Sums":
        if len(parts) == 1:
            return parts[0]
        *arrays, by_unit = zip(*parts, strict=True)
        totals, gradients, values, counts = (np.sum(own, axis=0) for own in arrays)
        return cls(totals, gradients, values, counts, UnitSums.joined(by_unit))


@dataclass(frozen=True)
class _Pass:
    predictor: _Predictor
    mover: Mover
    scenarios: Sequence[Scenario]
    sampling: SamplingDesign
    groups: tuple[int, ...]
    share: float
    seed: int

    def __call__(self, rows: Rows) -> dict[int, _Sums]:
        wanted = np.arange(len(rows.index))
        if self.share < 1:  # seeded by the block's responses, which every imputation shares
            generator = np.random.default_rng([self.seed, zlib.crc32(rows.values[-1].tobytes())])
            wanted = wanted[generator.random(len(wanted)) < self.share]
        sums, size = {}, CHANGES_AT_ONCE // max(len(self.scenarios), len(rows.values))
        for group in self.groups:
            whole = group == EVERYONE or rows.segments is None
            own = wanted if whole else wanted[np.asarray(rows.segments)[wanted] == group]
            if starts := range(0, len(own), size):
                pieces = (rows.take(own[start : start + size]) for start in starts)
                sums[group] = _Sums.joined([self._summed(piece) for piece in pieces])
        return sums

    def _summed(self, rows: Rows) -> _Sums:
        ones, weights = np.ones(len(rows.index)), rows.weights_or_ones
        frequencies = self.sampling.weight_kind == "frequency"
        cases = weights if frequencies else ones
        response, changes, gradients, moved = self._changes(rows.values, weights)
        measures = np.vstack([ones, changes])
        values = np.append(rows.values[:-1] @ weights, response @ weights)
        counts = np.append(cases.sum(), moved @ cases)
        by_unit = UnitSums.of(measures, rows, frequencies, self.sampling)
        return _Sums(measures @ weights, gradients, values, counts, by_unit)

    def _changes(self, values: Floats, weights: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The response; each scenario's change and summed gradient; and which rows it moves."""
        model, columns, response = self.predictor, values[:-1], values[-1]
        cuts = len(model.intercepts)
        changes = np.zeros((len(self.scenarios), len(weights)))
        gradients = np.zeros((len(self.scenarios), cuts + len(columns)))
        moved = np.zeros(changes.shape, bool)
        if not model.straight:
            linear = model.slopes @ columns
            before, derivatives_before = model.at(linear)
            response = before if model.logged else response
        for number, scenario in enumerate(self.scenarios):
            for chance, new in self.mover.outcomes(scenario, values):
                places = np.array(list(new))
                steps = np.array(list(new.values())) - columns[places]
                moved[number] |= (np.abs(steps) > 1e-12).any(axis=0)
                change, steepness = model.slopes[places] @ steps, weights
                if not model.straight:
                    after, derivatives = model.at(linear + change)
                    change, steepness = after - before, weights * derivatives.sum(axis=0)
                    derivatives -= derivatives_before
                    by_slopes = columns @ (weights * derivatives.sum(axis=0))
                    gradients[number] += chance * np.append(derivatives @ weights, by_slopes)
                changes[number] += chance * change
                gradients[number, cuts + places] += chance * (steps @ steepness)
        return response, changes, gradients, moved


def _sampling_covariance(sums: _Sums, sampling: SamplingDesign) -> Floats:
    """Of the mean changes if the coefficients were known, by linearising the ratios."""
    weight, means = sums.totals[0], sums.totals[1:] / sums.totals[0]
    gradient = np.column_stack([-means, np.eye(len(means))]) / weight
    return gradient @ sums.by_unit.covariance(sampling) @ gradient.T


def mean_changes(
    problem: Problem,
    scenarios: Sequence[Scenario],
    groups: Sequence[int] = (EVERYONE,),
    *,
    intercept: bool = True,
    share: float = 1.0,
) -> dict[int, MeanChanges]:
    """In the full model, for each group that has rows, and over a random `share` of them."""
    source = problem.require_rows("what-if")
    problem.check_estimable(problem.names, intercept)
    fitted = problem.estimate(problem.names, intercept)
    predictor, by_effects = _predictor(problem, fitted)
    mover, sampling = Mover.of(problem, predictor.straight), problem.sampling
    work = _Pass(predictor, mover, scenarios, sampling, tuple(groups), share, problem.spec.seed)
    drawn: dict[int, list[_Sums]] = {}
    for imputation in range(sampling.imputations):
        blocks = list(source.map("What-if", work, imputation))
        for group in groups:
            if parts := [block[group] for block in blocks if group in block]:
                drawn.setdefault(group, []).append(_Sums.joined(parts))
    return {group: _pooled(problem, fitted, by_effects, own) for group, own in drawn.items()}


def _predictor(problem: Problem, fitted: Estimate) -> tuple[_Predictor, Floats]:
    """With the derivatives of its intercepts and slopes by the estimate's effects."""
    model, count = problem.model, max(fitted.intercepts, 1)
    absent = count - fitted.intercepts  # a model without an intercept gets one that is always 0
    coefficients = np.pad(fitted.coefficients, (absent, 0))
    by_effects = np.pad(fitted.solution.inverse, ((absent, 0), (0, 0)))
    if model.family == "ordinal":  # thresholds are the negatives of the log odds
        coefficients[:count] *= -1
        by_effects[:count] *= -1
    rises = np.diff(model.worth) if isinstance(model, ProbabilityModel) else None
    logged = problem.response.logged
    return _Predictor(coefficients[:count], coefficients[count:], rises, logged), by_effects


def _pooled(
    problem: Problem, fitted: Estimate, by_effects: Floats, drawn: list[_Sums]
) -> MeanChanges:
    """Over the imputations, by Rubin's rules."""
    weight, count = drawn[0].totals[0], len(drawn)
    changes = np.array([sums.totals[1:] for sums in drawn]) / weight
    gradients = np.mean([sums.gradients for sums in drawn], axis=0) / weight @ by_effects
    spread = changes - changes.mean(axis=0)
    covariance = gradients @ fitted.covariance @ gradients.T
    covariance += np.mean([_sampling_covariance(sums, problem.sampling) for sums in drawn], axis=0)
    covariance += spread.T @ spread * (1 + 1 / count) / max(count - 1, 1)
    errors = np.sqrt(covariance.diagonal().clip(0))
    df = fitted.variances(gradients)[1]
    margin = np.where(errors > 0, problem.confidence.t_critical(df) * errors, 0.0)
    scaled = np.where(errors > 0, errors, np.inf)
    counts = np.mean([sums.counts for sums in drawn], axis=0)
    means = np.mean([sums.values for sums in drawn], axis=0) / weight
    by_unit, cases = drawn[0].by_unit.totals, float(counts[0])
    unit = 100 if in_percentage_points(problem) else 1
    return MeanChanges(
        change=unit * changes.mean(axis=0),
        margin=unit * margin,
        correlations=covariance / np.outer(scaled, scaled),
        movers=counts[1:],
        means=means[:-1],
        level=_level(problem, means[-1]),
        cases=cases,
        units=cases if by_unit is None or problem.sampling.clusters is None else len(by_unit),
    )


def _level(problem: Problem, mean: float) -> float:
    """A yes/no response's is the percentage with the higher code."""
    model, scale = problem.model, problem.response.scale
    if isinstance(model, ProbabilityModel) and model.family == "logistic":
        return float(100 * (mean - model.levels[0]) / np.ptp(model.levels))
    return float(100 * (mean - scale.low) if scale and scale.binary else mean)
