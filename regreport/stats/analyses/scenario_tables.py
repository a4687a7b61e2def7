"""A few averages from which any scenario's change follows without the rows: the simulator's.

Each driver's own change and margin are tabled at five moves, and interpolated. With S the sum of
the moved drivers' own changes, the scenario's is S + c(S) × (S² - the sum of their squares) / 2.
The curvature c is tabled from scenarios that move every driver, and is 0 if effects simply add.
The HTML template and the workbook's formulas repeat `combined`.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from regreport.arrays import Floats
from regreport.data.terms import Term
from regreport.stats.analyses.mean_changes import MeanChanges, mean_changes
from regreport.stats.analyses.moves import Scenario, is_yes_no
from regreport.stats.problem import Problem

KNOTS = np.array([-1, -0.5, 0, 0.5, 1])
"""Moves, as parts of a driver's reach."""
TOGETHER = np.array([-1, -0.75, -0.5, -0.25, 0.25, 0.5, 0.75, 1])
TRIALS_OF_EACH_KIND = 5
MOST_PAIRS_TRIED = 10


class ScenarioTables(NamedTuple):
    reaches: Floats
    changes: Floats
    margins: Floats
    """Both (drivers, knots). A margin has the sign of its move."""
    correlations: Floats
    sums: Floats
    curvatures: Floats

    def _own(self, table: Floats, moves: Floats) -> Floats:
        parts = zip(moves / self.reaches, table, strict=True)
        return np.array([np.interp(part, KNOTS, row) for part, row in parts])

    def combined(self, moves: Floats) -> tuple[float, float]:
        """The change and its margin of error."""
        own = self._own(self.changes, moves)
        total = own.sum()
        curvature = np.interp(total, self.sums, self.curvatures)
        margins = self._own(self.margins, moves) * (1 + curvature * (total - own)).clip(0)
        variance = max(margins @ self.correlations @ margins, 0)
        return float(total + curvature * (total**2 - own @ own) / 2), float(np.sqrt(variance))


class Accuracy(NamedTuple):
    """The largest errors of `combined` against the model itself."""

    trials: int
    change: float
    limits: float


def reach_of(term: Term) -> float:
    """About a fifth of its scale, and at least one point; or all who can change their answer."""
    scales = [own.scale for own in term.variables if own.scale and not is_yes_no(own)]
    return float(max([1, *(round((scale.high - scale.low) / 5) for scale in scales)]))


def scenario_of(terms: Sequence[Term], moves: Sequence[float] | Floats) -> Scenario:
    pairs = zip(terms, map(float, moves), strict=True)
    return tuple((own, move) for term, move in pairs if move for own in term.variables)


def scenario_tables(
    problem: Problem, terms: Sequence[Term], group: int, share: float = 1.0
) -> tuple[ScenarioTables, Accuracy]:
    """For terms whose variables all have scales."""

    def exactly(moves: Floats) -> MeanChanges:
        scenarios = [scenario_of(terms, own) for own in moves]
        return mean_changes(problem, scenarios, [group], share=share)[group]

    count, reaches = len(terms), np.array([reach_of(term) for term in terms])
    moved = KNOTS[KNOTS != 0]
    alone = exactly(np.kron(np.diag(reaches), moved[:, None]))
    changes, margins = (
        np.insert(own.reshape(count, -1), len(moved) // 2, 0, axis=1)
        for own in (alone.change, alone.margin * np.tile(np.sign(moved), count))
    )
    upward = slice(len(moved) - 1, None, len(moved))
    correlations = alone.correlations[upward, upward]
    np.fill_diagonal(correlations, 1)
    tables = ScenarioTables(reaches, changes, margins, correlations, KNOTS[[0, -1]], np.zeros(2))

    raising = np.where(changes[:, -1] >= changes[:, 0], reaches, -reaches)
    together = np.outer(TOGETHER, raising)
    moves = np.vstack([together, *_trials(problem, terms, raising)])
    truth = exactly(moves)
    tables = _with_curvature(tables, together, truth.change[: len(together)])
    change, margin = np.transpose([tables.combined(own) for own in moves])
    errors = np.abs(change - truth.change)
    limits = errors + np.abs(margin - truth.margin)
    trials = len(moves) - len(together)  # the others set the curvature
    return tables, Accuracy(trials, float(errors.max()), float(limits.max()))


def _with_curvature(tables: ScenarioTables, moves: Floats, truth: Floats) -> ScenarioTables:
    own = np.array([tables._own(tables.changes, row) for row in moves])
    sums = own.sum(axis=1)
    pairs, excess = (sums**2 - (own**2).sum(axis=1)) / 2, truth - sums
    # Where one driver has nearly all the change, the excess is interpolation's and not the pairs'.
    usable = (pairs > 0.01 * sums**2) & (np.abs(excess) > 1e-9 * np.abs(sums))
    curvatures = np.divide(excess, pairs, out=np.zeros(len(sums)), where=usable)
    distinct, first = np.unique(sums, return_index=True)
    if len(distinct) < 2:
        return tables
    return tables._replace(sums=distinct, curvatures=curvatures[first])


def _trials(problem: Problem, terms: Sequence[Term], raising: Floats) -> Iterator[Floats]:
    """Moves such as a reader makes: a few drivers or all, one way or both, a little or fully."""
    generator, count = np.random.default_rng(problem.spec.seed), len(terms)
    for _ in range(TRIALS_OF_EACH_KIND):
        sizes, order = generator.integers(1, 11, count) / 10, generator.permutation(count)
        signs = generator.choice([-1, 1], count)
        yield raising * sizes * signs * (order < 3)
        yield raising * sizes
        yield raising * sizes * signs
        yield raising * signs[0] * (order <= count // 2)
        yield raising * signs
    places = {own.name: place for place, term in enumerate(terms) for own in term.variables}
    pairs = [[places.get(parent.name) for parent in own.parents] for own in problem.variables]
    for pair in [pair for pair in pairs if pair and None not in pair][:MOST_PAIRS_TRIED]:
        for corner in product([-1, 1], repeat=2):
            signs = np.zeros(count)
            signs[np.array(pair)] = corner
            yield raising * signs
