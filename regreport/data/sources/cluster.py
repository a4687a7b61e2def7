"""Dask DataFrames, whose rows stay where they are."""

import copy
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, Self

import pandas as pd
from dask.base import compute
from dask.delayed import delayed

from regreport.data.dataset import Outcome, Work
from regreport.data.sources.tables import CleanedTable, describe, is_typed, no_rows, slices
from regreport.progress import track

PARTITIONS_AT_ONCE = 128  # bounds the results held here, and lets Cancel be heard


class ClusterTable(CleanedTable):
    remote = True

    def __init__(self, frame: Any, decimal: str | None) -> None:
        description = describe("a Dask DataFrame", frame._meta, decimal)
        self._frame = frame.copy()
        self._labels = dict(zip(description.columns, frame.columns, strict=True))
        kinds = zip(description.columns, frame.dtypes, strict=True)
        super().__init__(description, [name for name, kind in kinds if not is_typed(kind)])

    def numbered(self) -> Self:
        starts = list(accumulate(self._frame.map_partitions(len).compute(), initial=0))
        meta = self._frame._meta.reset_index(drop=True)
        other = copy.copy(self)
        other._frame = self._frame.map_partitions(
            _counted_from, starts, meta=meta, clear_divisions=True
        )
        return other

    def _map_raw(
        self, label: str, columns: Sequence[str], work: Work[Outcome]
    ) -> Iterator[Outcome]:
        labels = [self._labels[name] for name in columns]
        partitions = self._frame[labels].to_delayed()
        task = delayed(partial(_on_partition, work, list(columns)), name="regreport", pure=False)
        blocks = 0
        for start in track(label, range(0, len(partitions), PARTITIONS_AT_ONCE)):
            for outcomes in compute(*map(task, partitions[start : start + PARTITIONS_AT_ONCE])):
                blocks += len(outcomes)
                yield from outcomes
        if not blocks:
            raise no_rows(self.name)


def _on_partition(work: Work[Outcome], names: list[str], partition: pd.DataFrame) -> list[Outcome]:
    return [work(block) for block in slices(partition.set_axis(names, axis="columns"))]


def _counted_from(
    partition: pd.DataFrame, starts: list[int], partition_info: Any = None
) -> pd.DataFrame:
    """Dask fills in `partition_info`."""
    start = starts[partition_info["number"]]
    return partition.set_axis(pd.RangeIndex(start, start + len(partition)))
