"""Where the app's data come from, and how Python would name them."""

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from regreport import datasets
from regreport.analysis import Analysis
from regreport.data.dataset import Dataset
from regreport.data.names import named_predictors
from regreport.data.sources import READING_OPTIONS, open_dataset
from regreport.data.stacking import WideGrid, find_grids, stack
from regreport.data.stacking.placeholders import PLACEHOLDER
from regreport.errors import RegreportError
from regreport.files import parts_of
from regreport.notebook.app.choices import expanded
from regreport.notebook.app.namespace import notebook_tables, variable_holding
from regreport.notebook.folder import absolute
from regreport.spec import Spec

DEMO = "rr.demo()"
Stamp = tuple[tuple[int, int], ...]


def stamp_of(path: Path | None) -> Stamp:
    """The size and the time of a file, or of a folder's parts. Empty if there is no such file."""
    with suppress(OSError):
        statuses = [part.stat() for part in parts_of(path)] if path else []
        return tuple((status.st_size, status.st_mtime_ns) for status in statuses)
    return ()


class Source:
    """A file or a table. It is opened once for each way of reading it, not once for each click."""

    def __init__(self, data: Any, expression: str | None = None) -> None:
        self.path: Path | None = None
        self.origin: Analysis | None = None
        self._lock = threading.Lock()
        self._opened: tuple[dict[str, Any], Dataset] | None = None
        self._latest: Analysis | None = None
        self._named: Source | None = None
        self._stamp: Stamp = ()
        self._grids: tuple[Dataset | None, Sequence[WideGrid]] = None, ()
        self._view: tuple[object, Dataset] | None = None
        self._data: Any
        if isinstance(data, Analysis):
            self.origin = self._latest = data
            self.path, self._data = data.spec.data, data.dataset.unstacked()
            self._opened = _reading(data.spec), self._data
            self._stamp = stamp_of(self.path)
        elif isinstance(data, str | os.PathLike):
            self.path = self._data = absolute(data)
        else:
            # Later edits must not reach it: pandas 2 copies now, and pandas 3 at the next edit.
            is_frame = isinstance(data, pd.DataFrame)
            self._data = data.set_axis(data.columns, axis="columns") if is_frame else data
        self.expression = expression or variable_holding(data)
        """The Python for the table, or for `origin` if there is one."""

    @property
    def name(self) -> str:
        if self.expression == DEMO:
            return "Simulated customer survey"
        return self.path.name if self.path else self.expression or "A table from the notebook"

    @property
    def changed(self) -> bool:
        """Whether the file on disk is no longer the one that was read."""
        return self._opened is not None and self._stamp != stamp_of(self.path)

    def named(self, path: Path) -> "Source":
        """The data file that this spec file names."""
        if self._named is None or self._named.path != absolute(path):
            self._named = Source(path)
        return self._named

    def opened(self, spec: Spec) -> Dataset | None:
        """The data as this spec reads them, if that needs no work."""
        opened = self._opened
        return opened[1] if opened and opened[0] == _reading(spec) else None

    def dataset(self, spec: Spec) -> Dataset:
        with self._lock:
            if (dataset := self.opened(spec)) is None:
                stamp = stamp_of(self.path)
                dataset = open_dataset(self.path or self._data, **_reading(spec))
                self._stamp, self._opened = stamp, (_reading(spec), dataset)
            return dataset

    def find_grids(self, spec: Spec) -> None:
        if (dataset := self.dataset(spec)) is not self._grids[0]:
            self._grids = dataset, [] if spec.correlation_n else find_grids(dataset)

    def grids(self, spec: Spec) -> Sequence[WideGrid]:
        dataset, grids = self._grids
        return grids if dataset is self.opened(spec) else ()

    def view(self, wide: Dataset, spec: Spec) -> Dataset:
        """Stacked if the response is, with every question about its brands, in use or not."""
        if not PLACEHOLDER.search(spec.response):
            return wide
        known = self._view
        key = wide, spec.response, spec.pairing
        named = (*named_predictors(spec), *spec.where)
        patterns = [name for name in named if PLACEHOLDER.search(name)]
        if known and known[0] == key and all(expanded([own], known[1].columns) for own in patterns):
            return known[1]
        every = Spec(response=spec.response, include=tuple(sorted(patterns)), pairing=spec.pairing)
        self._view = known = key, stack(wide, every)
        return known[1]

    def analysis(self, spec: Spec) -> Analysis:
        """A change to the report's options alone keeps every result."""
        latest = self._latest
        if latest is None or latest.spec.model_copy(update={"report": spec.report}) != spec:
            latest = Analysis.from_spec(spec, self.dataset(spec))
        elif latest.spec != spec:
            latest = latest.replace(report=spec.report.model_dump())
        self._latest = latest
        return latest

    @cached_property
    def table_expression(self) -> str | None:
        """The Python for the table. An analysis holds a copy, so its table is matched by value."""
        if self.origin is None:
            return self.expression
        dataset = self._data
        tables = notebook_tables() | {"rr.datasets.survey()": datasets.survey()}
        for name, table in tables.items():
            if isinstance(table, pd.DataFrame) and table.shape[1] == len(dataset.columns):
                with suppress(RegreportError):
                    if open_dataset(table).fingerprint() == dataset.fingerprint():
                        return name
        return None


def as_parquet(dataset: Dataset) -> bytes:
    blocks = dataset.map("Copying the data", list(dataset.columns), lambda block: block)
    return pd.concat(blocks).to_parquet(index=False)


def _reading(spec: Spec) -> dict[str, Any]:
    return spec.model_dump(include=READING_OPTIONS)
