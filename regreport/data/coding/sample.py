"""A bounded sample of the rows, drawn in the first pass, on which readings are tested."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.data.dataset import Column, Dataset, Outcome, Work

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 5_000, 1_000, 500_000
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def sample_size(columns: int) -> int:
    return min(_MOST_ROWS, max(_FEWEST_ROWS, _MOST_CELLS // columns))


@lru_cache(maxsize=8)
def _lowest_keys(rows: int, size: int) -> tuple[Ints, Floats]:
    """Multiples of the golden ratio spread evenly, and fall in with no pattern in the rows."""
    keys = np.mod(np.arange(1.0, rows + 1) * _GOLDEN_RATIO, 1)
    lowest = _lowest(keys, size)
    return lowest, keys[lowest]


def _lowest(keys: Floats, size: int) -> Ints:
    return np.sort(np.argpartition(keys, size)[:size]) if len(keys) > size else np.arange(len(keys))


@dataclass(frozen=True)
class Draw:
    """Some rows, each with a random key. Those with the lowest keys of all make up the sample."""

    frame: pd.DataFrame
    keys: Floats

    @classmethod
    def of(cls, block: pd.DataFrame) -> "Draw":
        rows, keys = _lowest_keys(len(block), sample_size(block.shape[1]))
        # The copy joins the columns into a few arrays, which makes merging quick.
        return cls(block if len(rows) == len(block) else block.iloc[rows].copy(), keys)

    def merged(self, other: "Draw") -> "Draw":
        if not len(self.keys):
            return other
        if len(self.keys) == sample_size(self.frame.shape[1]):
            other = other._taken(other.keys < self.keys.max())
        if not len(other.keys):
            return self
        both = Draw(pd.concat([self.frame, other.frame]), np.append(self.keys, other.keys))
        return both._taken(_lowest(both.keys, sample_size(self.frame.shape[1])))

    def _taken(self, rows: np.ndarray) -> "Draw":
        return Draw(self.frame.iloc[rows], self.keys[rows])


class RowSample(Dataset):
    """The sampled rows as data of their own. Of a small table they are all the rows."""

    name = "a sample of the data"

    def __init__(self, frame: pd.DataFrame, columns: Mapping[str, Column]) -> None:
        self.frame = frame
        self.columns = columns  # all of them, so that any option may name them

    def map(self, label: str, columns: Sequence[str], work: Work[Outcome]) -> Iterator[Outcome]:
        yield work(self.frame[list(columns)])

    def fingerprint(self) -> str:
        raise NotImplementedError("A sample is never reported on.")
