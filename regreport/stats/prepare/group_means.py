"""The means of segments, waves and strata in the imputation model, as one step of its sampler.

Each group shifts every column's mean. A shift has a normal prior about 0, with the covariance of a
mean of a few rows. That is conjugate, and costs far less than an indicator column for each group.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from regreport.arrays import Bools, Floats, Ints

MOST_PRIOR_ROWS = 50
"""The prior's weight in a group where some column has no answer. With many answers it is 1."""


def crossed(groupings: Sequence[Ints]) -> Ints:
    """A number from 0 for each combination that occurs."""
    cells = np.zeros(len(groupings[0]), np.int64)
    for grouping in groupings:
        numbers, distinct = pd.factorize(grouping)
        cells = pd.factorize(cells * len(distinct) + numbers)[0]
    return cells


def _members(groups: Ints, weights: Floats) -> sparse.csr_array:
    """(groups, members), which sums its members with these weights."""
    return sparse.csr_array((weights, (groups, np.arange(len(groups)))))


class GroupMeans:
    """The present draw of each group's shift. A cell is a combination of one group of each kind."""

    def __init__(self, groupings: Sequence[Ints], gaps: Bools, weights: Floats, width: int) -> None:
        self._cells = crossed(groupings)
        self._rows = _members(self._cells, np.sqrt(weights))
        self._sizes = np.bincount(self._cells, weights)[:, None]
        firsts = np.unique(self._cells, return_index=True)[1]
        self._groups = [pd.factorize(grouping[firsts])[0] for grouping in groupings]
        self._totals = [_members(own, np.ones(len(own))) for own in self._groups]
        answers = _members(self._cells, np.ones(len(weights))) @ (~gaps.T).astype(float)
        fewest = [(total @ answers).min(axis=1, keepdims=True) for total in self._totals]
        self._priors = [1 + MOST_PRIOR_ROWS / (1 + own) for own in fewest]
        self._shifts = [np.zeros((len(own), width)) for own in fewest]
        self._means = np.zeros((len(firsts), width))
        self.count = sum(map(len, fewest))

    def scatter(self) -> Floats:
        """What the shifts add to the scatter of the rows."""
        shifts = np.vstack(self._shifts)
        return (np.vstack(self._priors) * shifts).T @ shifts

    def redraw(
        self, rows: Floats, mean: Floats, spread: Floats, generator: np.random.Generator
    ) -> None:
        """Draw each kind of shift given the others, and take the change out of `rows`, in place.

        `rows` are deviations from the shifts, times the roots of the weights. Their covariance is
        `spread.T @ spread`.
        """
        left = self._rows @ rows - self._sizes * mean
        change = np.zeros_like(self._means)
        kinds = zip(self._groups, self._totals, self._priors, self._shifts, strict=True)
        for groups, total, prior, shifts in kinds:
            precision = total @ self._sizes + prior
            noise = generator.standard_normal(shifts.shape) @ spread
            step = (total @ left - prior * shifts) / precision + noise / np.sqrt(precision)
            shifts += step
            change += step[groups]
            left -= self._sizes * step[groups]
        self._means += change
        rows -= self._rows.T @ change

    def at(self, rows: Ints, columns: Ints) -> Floats:
        return self._means[self._cells[rows], columns]
