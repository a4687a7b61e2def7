"""Bootstrap resamples, subsamples and folds of the independent units, as counts of each row."""

import math
from typing import NamedTuple

import numpy as np

from regreport.arrays import Bools, Ints
from regreport.stats.inference.row_source import Sample

SUBSAMPLE_SHARE = 0.632
"""As many distinct units as a bootstrap resample has."""
_BOOTSTRAP, _SUBSAMPLES, _FOLDS = 1, 2, 3  # each has its own random stream


class Batch(NamedTuple):
    """Resamples that are drawn and solved together, from one imputation."""

    number: int
    size: int


class Resampler:
    """Each draw is (resamples, rows of the sample)."""

    def __init__(self, sample: Sample, seed: int) -> None:
        self._sample, self._seed = sample, seed
        runs = np.arange(sample.size) // sample.run_length
        self._unit_of = runs if sample.run_length > 1 else sample.clusters
        self.units = sample.size if self._unit_of is None else self._unit_of.max() + 1

    def batches(self, count: int) -> list[Batch]:
        """Batches that each take a fraction of a second, and at least one for each imputation."""
        width = len(self._sample.values[0]) + 1
        step = int(np.clip(2e9 / (self._sample.size * width**2 + 10 * width**3), 1, 100))
        step = min(step, math.ceil(count / len(self._sample.values)))
        return [Batch(start // step, min(step, count - start)) for start in range(0, count, step)]

    def imputation(self, batch: Batch) -> int:
        """Batches take the imputations in turn, so that resamples include their variation."""
        return batch.number % len(self._sample.values)

    def bootstrap(self, batch: Batch) -> Ints:
        picks = self._random(_BOOTSTRAP, batch).integers(self.units, size=(batch.size, self.units))
        picks += self.units * np.arange(batch.size)[:, None]
        return self._by_row(np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape))

    def subsamples(self, batch: Batch) -> tuple[Bools, float]:
        """Drawn without replacement, and the share of the units that each has."""
        taken = round(SUBSAMPLE_SHARE * self.units)
        keys = self._random(_SUBSAMPLES, batch).random((batch.size, self.units))
        chosen = keys < np.partition(keys, taken, axis=1)[:, taken, None]
        return self._by_row(chosen), taken / self.units

    def folds(self, batch: Batch) -> Bools:
        """The training rows of each fold, and then the held-out rows of each."""
        fold_of = self._random(_FOLDS, batch).permutation(self.units) % batch.size
        held_out = fold_of == np.arange(batch.size)[:, None]
        return self._by_row(np.vstack([~held_out, held_out]))

    def _random(self, purpose: int, batch: Batch) -> np.random.Generator:
        return np.random.default_rng([self._seed, purpose, batch.number])

    def _by_row(self, counts: np.ndarray) -> np.ndarray:
        return counts if self._unit_of is None else counts[:, self._unit_of]
