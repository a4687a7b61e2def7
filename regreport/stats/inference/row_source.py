"""Passes over the rows, for residuals, design-based errors and resampling."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats, Ints
from regreport.data.design import Design
from regreport.data.design.time_order import TimeOrder, time_order
from regreport.data.terms import Rows
from regreport.stats.inference.sampling import SamplingDesign

Outcome = TypeVar("Outcome")

SAMPLE_ROWS = 50_000
SAMPLE_CLUSTERS = 500
SAMPLE_STRETCHES = 50
SMALL_STRATUM = 20
"""A stratum of up to so many units is sampled whole, or it would often be left with one."""


@dataclass(frozen=True)
class Imputations:
    """All the rows, and several draws for the cells that are missing."""

    rows: Rows
    cells: tuple[Ints, Ints]
    draws: Floats

    def completed(self, imputation: int) -> Rows:
        values = self.rows.values.copy()
        values[self.cells] = self.draws[imputation]
        return replace(self.rows, values=values)


@dataclass(frozen=True)
class Sample:
    """Rows in memory: all of them, or a seeded sample of a large data set.

    Frequency weights have become repeated rows. Clusters and strata are numbered from 0.
    """

    values: tuple[Floats, ...]
    """(columns + 1, rows) for each imputation."""
    weights: Floats | None
    clusters: Ints | None
    fraction: float
    """The share of the independent units, clusters or else cases, that is here."""
    complete: bool
    run_length: int = 1
    """Under Newey-West errors the rows are in time order, and are resampled in runs this long."""
    strata: Ints | None = None

    @property
    def size(self) -> int:
        return self.values[0].shape[1]

    @cached_property
    def unit_strata(self) -> Ints | None:
        """The stratum of each cluster, or else of each row."""
        if self.strata is None or self.clusters is None:
            return self.strata
        return self.strata[np.unique(self.clusters, return_index=True)[1]]


@dataclass(frozen=True)
class RowSource:
    design: Design
    kept: Ints
    """The design's columns that are analysed, the response last."""
    frequencies: bool
    imputations: Imputations | None = None

    def map(
        self, label: str, work: Callable[[Rows], Outcome], imputation: int = 0
    ) -> Iterator[Outcome]:
        """Yield `work` of each block. It must pickle, as it may run on a cluster."""
        if self.imputations is None:
            return self.design.map_model(label, partial(_on_kept, self.kept, work))
        return iter([_on_kept(self.kept, work, self.imputations.completed(imputation))])

    @cached_property
    def time_order(self) -> TimeOrder:
        return time_order(self.design)

    def in_time_order(
        self, label: str, work: Callable[[Rows], Floats], imputation: int = 0
    ) -> Iterator[Floats]:
        """`map`, for work that gives (anything, rows). Rows out of order are sorted in memory."""
        positions = self.time_order.positions
        blocks = self.map(label, work, imputation)
        return blocks if positions is None else iter([np.hstack(list(blocks))[:, positions]])

    def sample(self, sampling: SamplingDesign, seed: int) -> Sample:
        """At most about `SAMPLE_ROWS` rows, in whole clusters unless those are few and large."""
        row_share = min(1.0, SAMPLE_ROWS / sampling.cases)
        if sampling.errors == "newey_west":
            return self._series(sampling, row_share)
        cluster_share = 1.0
        if sampling.clusters is not None:
            cluster_share = min(1.0, max(row_share, SAMPLE_CLUSTERS / sampling.clusters))
        small = None
        if sampling.strata:
            small = sampling.strata.numbers[sampling.strata.units <= SMALL_STRATUM]
            if len(small) * (cluster_share if sampling.clusters else row_share) < SMALL_STRATUM:
                small = None  # too few of them would be drawn to stand for the rest
        shares = row_share / cluster_share, cluster_share
        thin = partial(_thinned, *shares, small, self.frequencies, seed)
        imputations = range(sampling.imputations)
        drawn = [Rows.joined(list(self.map("Sampling rows", thin, each))) for each in imputations]
        clusters, strata = drawn[0].clusters, drawn[0].strata
        return Sample(
            values=tuple(rows.values for rows in drawn),
            weights=drawn[0].weights,
            clusters=None if clusters is None else pd.factorize(clusters)[0],
            fraction=row_share if clusters is None else cluster_share,
            complete=row_share == 1,
            strata=None if strata is None else pd.factorize(strata)[0],
        )

    def _series(self, sampling: SamplingDesign, share: float) -> Sample:
        """In time order. Of a long series it takes evenly spaced stretches, to keep neighbours."""
        positions, cases = self.time_order.positions, sampling.cases
        times = np.arange(cases) if positions is None else positions.argsort()
        period = cases / SAMPLE_STRETCHES
        taken = times % period < share * period
        drawn = []
        for imputation in range(sampling.imputations):
            blocks, start = [], 0
            for rows in self.map("Sampling rows", replace, imputation):
                own = taken[start : (start := start + len(rows.index))]
                blocks.append(rows.take(np.flatnonzero(own)))
            drawn.append(Rows.joined(blocks).take(times[taken].argsort()))
        values = tuple(rows.values for rows in drawn)
        return Sample(values, drawn[0].weights, None, taken.mean(), share == 1, sampling.lags + 1)


def _on_kept(kept: Ints, work: Callable[[Rows], Outcome], rows: Rows) -> Outcome:
    if len(kept) < len(rows.values):
        rows = replace(rows, values=rows.values[kept])
    return work(rows)


def _thinned(
    row_share: float,
    cluster_share: float,
    small_strata: Ints | None,
    frequencies: bool,
    seed: int,
    rows: Rows,
) -> Rows:
    """A random share of the clusters, and then of their rows."""
    copies = np.ones(len(rows.index), np.int64)
    if frequencies and rows.weights is not None:
        copies, rows = rows.weights.astype(np.int64), replace(rows, weights=None)
    clusters, chances = rows.clusters, np.full(len(copies), row_share)
    if small_strata is not None and rows.strata is not None:
        whole = np.isin(rows.strata, small_strata)
        if clusters is None:
            chances[whole] = _drawn(rows.strata[whole], row_share, seed)
        else:
            clusters = np.where(whole, rows.strata, clusters)
    if cluster_share < 1 and clusters is not None:
        copies *= _drawn(clusters, cluster_share, seed)
    if row_share < 1:
        # Seeded by the block's responses, which every imputation shares.
        generator = np.random.default_rng([seed, zlib.crc32(rows.values[-1].tobytes())])
        copies = generator.binomial(copies, chances)
    return repeat(rows, copies)


def _drawn(groups: Ints, share: float, seed: int) -> Bools:
    """Whether each row's group is in a random share of them, the same in every block."""
    return pd.util.hash_array(groups ^ seed) / 2.0**64 < share


def repeat(rows: Rows, copies: Ints) -> Rows:
    """Each row that many times."""
    return rows.take(np.repeat(np.arange(len(copies)), copies))
