"""Dask DataFrames, whose rows stay where they are."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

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
