"""A bounded sample of the rows, drawn in the first pass, on which readings are tested."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.data.dataset import Column, Dataset, Outcome, Work

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 5_000, 1_000, 500_000
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def sample_size(columns: int) -> int:
    return min(_MOST_ROWS, max(_FEWEST_ROWS, _MOST_CELLS // columns))


@dataclass(frozen=True)
class Draw:
    """Some rows, each with a random key. Those with the lowest keys of all make up the sample."""

    frame: pd.DataFrame
    keys: Floats

    @classmethod
    def of(cls, block: pd.DataFrame) -> "Draw":
        # Multiples of the golden ratio spread evenly, and fall in with no pattern in the rows.
        return cls(block, np.mod(np.arange(1.0, len(block) + 1) * _GOLDEN_RATIO, 1))._thinned()

    def merged(self, other: "Draw") -> "Draw":
        if not len(self.keys):
            return other
        if len(self.keys) == sample_size(self.frame.shape[1]):
            other = other._taken(other.keys < self.keys.max())
        if not len(other.keys):
            return self
        frame = pd.concat([self.frame, other.frame])
        return Draw(frame, np.append(self.keys, other.keys))._thinned()

    def _thinned(self) -> "Draw":
        size = sample_size(self.frame.shape[1])
        if len(self.keys) <= size:
            return self
        return self._taken(np.sort(np.argpartition(self.keys, size)[:size]))

    def _taken(self, rows: np.ndarray) -> "Draw":
        return Draw(self.frame.iloc[rows], self.keys[rows])


class RowSample(Dataset):
    """The sampled rows as data of their own. Of a small table they are all the rows."""

    name = "a sample of the data"

    def __init__(self, frame: pd.DataFrame, columns: Mapping[str, Column]) -> None:
        self.frame = frame
        self.columns = {name: column for name, column in columns.items() if name in frame}

    def map(self, label: str, columns: Sequence[str], work: Work[Outcome]) -> Iterator[Outcome]:
        yield work(self.frame[list(columns)])

    def fingerprint(self) -> str:
        raise NotImplementedError("A sample is never reported on.")
