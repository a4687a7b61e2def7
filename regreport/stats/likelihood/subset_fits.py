"""Fits of subsets of the free terms, in the order that gives each a warm start."""

from functools import cached_property

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.progress import parallel_map
from regreport.stats.likelihood.comparisons import DataSets, Fits

CHUNK_COST = 2e7


class SubsetFits:
    """The data's columns are those of the forced terms, and then those of the free ones."""

    def __init__(self, data: DataSets, widths: Ints) -> None:
        self.data, self.widths, self.count = data, widths, len(data.weights)
        self.weight = float(data.row_weights[0].sum())
        size, comparisons = data.design.shape
        self.first_free = size - int(widths.sum())
        self.starts = self.first_free + widths.cumsum() - widths
        self.cost = comparisons * (25 + size + size**2 / 40) + size**3 / 4
        """Of a typical fit, roughly in processor cycles."""

    def fit(
        self,
        members: Bools,
        data_sets: Ints | int = 0,
        starts: Floats | Ints | None = None,
        *,
        expanded: bool = False,
    ) -> Fits:
        """As `DataSets.fit`, for (models, free terms)."""
        forced = np.ones((len(members), self.first_free - self.data.cuts), bool)
        used = np.hstack([forced, members.repeat(self.widths, axis=1)])
        return self.data.fit(used, data_sets, starts, expanded=expanded)

    @cached_property
    def base(self) -> Fits:
        return self.fit(np.zeros((self.count, len(self.widths)), bool), np.arange(self.count))

    @cached_property
    def full(self) -> Fits:
        members = np.ones((self.count, len(self.widths)), bool)
        return self.fit(members, np.arange(self.count), expanded=True)

    @property
    def base_loss(self) -> Floats:
        return self.base.loss[:, None]

    def chunks(self, count: int, fits_each: int = 1) -> list[slice]:
        step = max(1, int(CHUNK_COST / (self.cost * fits_each)))
        return [slice(first, first + step) for first in range(0, count, step)]

    def along(self, orderings: Ints) -> Fits:
        """For each ordering, the base model and then one more term at a time."""
        terms = len(self.widths)
        members = orderings.argsort(axis=1)[:, None] < np.arange(terms + 1)[:, None]
        parents = np.arange(len(orderings) * (terms + 1)) - 1
        parents[:: terms + 1] = 0
        return self.fit(members.reshape(-1, terms), 0, parents)

    def all_losses(self) -> Floats:
        """Bit j of a position says whether term j is in. Each fit adds a term to an earlier one."""
        terms = len(self.widths)
        walked = int(np.clip(np.log2(CHUNK_COST / self.cost), min(3, terms), terms))
        low = np.arange(2**walked)

        def walk(high: int) -> Floats:
            members = ((high << walked | low)[:, None] >> np.arange(terms) & 1).astype(bool)
            return self.fit(members, 0, low & (low - 1)).loss

        chunks = range(2 ** (terms - walked))
        return np.concatenate(list(parallel_map("Fitting subsets", walk, chunks)))
