"""Bootstrap resamples, subsamples and folds of the independent units, as counts of each row."""

import math
from typing import NamedTuple

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.stats.inference.row_source import Sample

SUBSAMPLE_SHARE = 0.632
"""As many distinct units as a bootstrap resample has."""
_BOOTSTRAP, _SUBSAMPLES, _FOLDS = 1, 2, 3  # each has its own random stream


class Batch(NamedTuple):
    """Resamples that are drawn and solved together, from one imputation."""

    number: int
    size: int


class Resampler:
    """Each draw is (resamples, rows of the sample), and is made within any strata."""

    def __init__(self, sample: Sample, seed: int) -> None:
        self._sample, self._seed = sample, seed
        runs = np.arange(sample.size) // sample.run_length
        self._unit_of = runs if sample.run_length > 1 else sample.clusters
        self.units = sample.size if self._unit_of is None else self._unit_of.max() + 1
        self._strata = sample.unit_strata

    def batches(self, count: int) -> list[Batch]:
        """Batches that each take a fraction of a second, and at least one for each imputation."""
        width = len(self._sample.values[0]) + 1
        step = int(np.clip(2e9 / (self._sample.size * width**2 + 10 * width**3), 1, 100))
        step = min(step, math.ceil(count / len(self._sample.values)))
        return [Batch(start // step, min(step, count - start)) for start in range(0, count, step)]

    def imputation(self, batch: Batch) -> int:
        """Batches take the imputations in turn, so that resamples include their variation."""
        return batch.number % len(self._sample.values)

    def bootstrap(self, batch: Batch) -> Ints | Floats:
        """With strata the counts are rescaled, and need not be whole."""
        random = self._random(_BOOTSTRAP, batch)
        if self._strata is not None:
            return self._by_row(_rao_wu(self._strata, batch.size, random))
        picks = random.integers(self.units, size=(batch.size, self.units))
        return self._by_row(_counts(picks, self.units))

    def subsamples(self, batch: Batch) -> tuple[Bools, float]:
        """Drawn without replacement, and the share of the units that each has."""
        taken = round(SUBSAMPLE_SHARE * self.units)
        random = self._random(_SUBSAMPLES, batch)
        keys = random.random((batch.size, self.units))
        if self._strata is None:
            chosen = keys < np.partition(keys, taken, axis=1)[:, taken, None]
        else:  # a systematic sample gives each stratum its share, to within one unit
            starts = random.integers(self.units, size=(batch.size, 1))
            chosen = (_places(self._strata + keys) * taken + starts) % self.units < taken
        return self._by_row(chosen), taken / self.units

    def folds(self, batch: Batch) -> Bools:
        """The training rows of each fold, and then the held-out rows of each."""
        places = self._random(_FOLDS, batch).permutation(self.units)
        if self._strata is not None:
            places = _places(self._strata * self.units + places)
        held_out = places % batch.size == np.arange(batch.size)[:, None]
        return self._by_row(np.vstack([~held_out, held_out]))

    def _random(self, purpose: int, batch: Batch) -> np.random.Generator:
        return np.random.default_rng([self._seed, purpose, batch.number])

    def _by_row(self, counts: np.ndarray) -> np.ndarray:
        return counts if self._unit_of is None else counts[:, self._unit_of]


def _rao_wu(strata: Ints, resamples: int, random: np.random.Generator) -> Floats:
    """Draw n - 1 of each stratum's n units, and count each draw n / (n - 1) times.

    Drawing all n would halve the variance where strata have two units. The only unit of a stratum
    counts twice or not at all, which gives it the variance that standard errors do.
    """
    sizes = np.bincount(strata)
    drawn = np.repeat(np.arange(len(sizes)), sizes - 1)
    places = (sizes.cumsum() - sizes)[drawn] + random.integers(
        sizes[drawn], size=(resamples, len(drawn))
    )
    counts = _counts(strata.argsort(kind="stable")[places], len(strata))
    scaled, alone = counts * (sizes / np.maximum(sizes - 1, 1))[strata], sizes[strata] == 1
    scaled[:, alone] = 2 * random.integers(2, size=(resamples, alone.sum()))
    return scaled


def _counts(picks: Ints, units: int) -> Ints:
    """How often each unit is picked in each row."""
    cells = picks + units * np.arange(len(picks))[:, None]
    return np.bincount(cells.ravel(), minlength=len(picks) * units).reshape(-1, units)


def _places(keys: np.ndarray) -> Ints:
    return keys.argsort().argsort()
