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
    """A block's candidates for the sample: their positions in `frame`, and their random keys."""

    frame: pd.DataFrame
    rows: Ints
    keys: Floats

    @classmethod
    def of(cls, block: pd.DataFrame) -> "Draw":
        return cls(block, *_lowest_keys(len(block), sample_size(block.shape[1])))

    def up_to(self, key: float) -> "Draw":
        """The candidates whose keys are no higher, without the rest of the block."""
        rows, keys = self.rows[self.keys <= key], self.keys[self.keys <= key]
        frame = self.frame if len(rows) == len(self.frame) else self.frame.iloc[rows]
        return Draw(frame, np.arange(len(rows)), keys)

    def __reduce__(self) -> tuple[type["Draw"], tuple[pd.DataFrame, Ints, Floats]]:
        """A cluster's worker sends only the candidates."""
        own = self.up_to(np.inf)
        return Draw, (own.frame, own.rows, own.keys)


class Sampler:
    """Keeps the rows with the lowest keys of all the blocks, and copies few others."""

    def __init__(self, columns: int) -> None:
        self._size, self._lowest = sample_size(columns), np.empty(0)
        self._draws: list[Draw] = []

    def add(self, draw: Draw) -> None:
        keys = np.append(self._lowest, draw.keys)
        self._lowest = keys[_lowest(keys, self._size)]
        self._draws.append(draw.up_to(self._lowest.max(initial=0)))
        # Merging at every block would be slow, and never merging would hold ever more rows.
        if sum(len(own.keys) for own in self._draws) > 2 * self._size:
            self._draws = [self._merged()]

    def frame(self) -> pd.DataFrame:
        return self._merged().frame

    def _merged(self) -> Draw:
        draws = [draw for draw in self._draws if len(draw.keys)] or self._draws[:1]
        if len(draws) == 1:
            return draws[0]
        keys = np.concatenate([draw.keys for draw in draws])
        kept = _lowest(keys, self._size)
        frame = pd.concat([draw.frame for draw in draws]).iloc[kept]
        return Draw(frame, np.arange(len(kept)), keys[kept])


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
