"""Which rows the analysis uses, and how a block of them becomes `Rows`."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats, Ints
from regreport.data.coding.cells import AnswerSet, Cells, Factored, parse, read_block, read_days
from regreport.data.coding.scan import passes
from regreport.data.coding.scheme import Scheme
from regreport.data.dataset import Outcome
from regreport.data.terms import Rows

MOST_CELLS = 4_000_000
"""In one `Rows`. Categories can make a block hundreds of times wider than it was read."""


class Groups(NamedTuple):
    """Each row's position among the segments and among the waves, as in `Rows`."""

    segments: Ints | None
    waves: Ints | None

    def filled(self, rows: int) -> tuple[Ints, Ints]:
        """Without `by` or `wave`, every row has -1: it is in none."""
        segments, waves = (np.full(rows, -1) if own is None else own for own in self)
        return segments, waves


@dataclass(frozen=True)
class Eligibility:
    """All that decides on a row, but for its predictors."""

    response: Scheme
    filters: Mapping[str, AnswerSet] = field(default_factory=dict)
    weights: Scheme | None = None
    whole_weights: bool = False
    cluster: Scheme | None = None
    by: Scheme | None = None
    strata: Scheme | None = None
    wave: Scheme | None = None
    broken_segments: tuple[int, ...] = ()
    broken_waves: tuple[int, ...] = ()

    @property
    def columns(self) -> list[str]:
        schemes = (self.response, self.weights, self.cluster, self.strata, self.by, self.wave)
        return [*self.filters, *(scheme.variable.name for scheme in schemes if scheme)]

    def faults(self, cells: Mapping[str, Cells], groups: Groups) -> Iterator[tuple[str, Bools]]:
        """Each reason to drop a row, with the rows that it applies to."""
        if self.filters:
            yield "outside the filter", ~passes(self.filters, cells)
        if groups.waves is not None and self.broken_waves:
            yield "the wave's data look broken", np.isin(groups.waves, self.broken_waves)
        if groups.segments is not None and self.broken_segments:
            yield "the segment's data look broken", np.isin(groups.segments, self.broken_segments)
        if self.weights:
            weights = self.weights.score_in(cells)
            yield "the weight is missing", np.isnan(weights)
            yield "the weight is zero or negative", weights <= 0
            if self.whole_weights:
                yield "the frequency is below 1", weights < 1
        if self.cluster:
            yield "the cluster is missing", _unidentified(self.cluster, cells)
        if self.strata:
            yield "the stratum is missing", _unidentified(self.strata, cells)
        yield "the response is missing", np.isnan(self.response.score_in(cells))

    def groups(self, block: pd.DataFrame, cells: Mapping[str, Cells]) -> Groups:
        """The column of waves is read by the day, also where it gives the segments."""
        dated = self.wave.variable.name if self.wave else None

        def positions(scheme: Scheme) -> Ints:
            name = scheme.variable.name
            scores = scheme.score(read_days(block[name]) if name == dated else cells[name])
            return np.nan_to_num(scores, nan=-1).astype(np.int64)

        return Groups(*(positions(own) if own else None for own in (self.by, self.wave)))

    def sound_rows(self, block: pd.DataFrame) -> pd.DataFrame:
        """Those in no broken segment or wave."""
        segments, waves = self.groups(block, read_block(block)).filled(len(block))
        return block[~np.isin(segments, self.broken_segments) & ~np.isin(waves, self.broken_waves)]

    def clusters_and_strata(self, block: pd.DataFrame) -> tuple[Ints | None, Ints | None]:
        """Clusters nest in strata: the same identifier in two strata is two clusters."""
        clusters, strata = (
            cluster_numbers(block[scheme.variable.name]) if scheme else None
            for scheme in (self.cluster, self.strata)
        )
        if clusters is not None and strata is not None:
            clusters = clusters ^ pd.util.hash_array(strata).view(np.int64)
        return clusters, strata


def _unidentified(scheme: Scheme, cells: Mapping[str, Cells]) -> Bools:
    ids = cells[scheme.variable.name]
    blank = (
        ids.spread([value is None for value in ids.distinct], True)
        if isinstance(ids, Factored)
        else np.isnan(ids)
    )
    return blank | scheme.missing.find(ids)


@dataclass(frozen=True)
class Coder:
    """Codes blocks. It holds no data, so it is cheap to send to a cluster's workers."""

    eligibility: Eligibility
    predictors: tuple[Scheme, ...]
    required: frozenset[str]
    """The predictors whose gaps drop a row."""
    drops_rows: bool
    segment: int | None = None
    excluded: Bools | None = None
    """(segments + 1, waves + 1): the rows that a report leaves out. Place -1 is for none."""
    products: int = 0
    """How many columns the work will add to each block."""

    @property
    def columns(self) -> list[str]:
        names = [scheme.variable.name for scheme in self.predictors]
        return list(dict.fromkeys(names + self.eligibility.columns))

    def run(self, work: Callable[[Rows], Outcome], block: pd.DataFrame) -> list[Outcome]:
        cells, eligibility = read_block(block), self.eligibility
        schemes = (*self.predictors, eligibility.response)
        scores = [scheme.score_in(cells) for scheme in schemes]
        segments, waves = groups = eligibility.groups(block, cells)
        weights = eligibility.weights.score_in(cells) if eligibility.weights else None
        if weights is not None:
            weights = np.floor(weights) if eligibility.whole_weights else weights.copy()
        clusters, strata = eligibility.clusters_and_strata(block)

        kept, outcomes = self._kept(cells, scores, groups, len(block)), []
        step = max(MOST_CELLS // (self.products + sum(scheme.width for scheme in schemes)), 1)
        for start in range(0, len(block) if kept is None else len(kept), step):
            rows = slice(start, start + step) if kept is None else kept[start : start + step]
            index = block.index[rows]
            part = Rows(
                model_columns(schemes, (score[rows] for score in scores), len(index)),
                None if weights is None else weights[rows],
                None if clusters is None else clusters[rows],
                index,
                None if segments is None else segments[rows],
                None if strata is None else strata[rows],
                None if waves is None else waves[rows],
            )
            outcomes.append(work(part))
        return outcomes

    def cells_used(self, name: str, block: pd.DataFrame) -> pd.Series:
        """One of the block's columns, in the rows that `run` codes."""
        cells = read_block(block[self.columns])
        scores = [scheme.score_in(cells) for scheme in self.predictors]
        kept = self._kept(cells, scores, self.eligibility.groups(block, cells), len(block))
        return block[name] if kept is None else block[name].iloc[kept]

    def _kept(
        self, cells: Mapping[str, Cells], scores: Sequence[Floats], groups: Groups, size: int
    ) -> Ints | None:
        """The positions of the rows used, or None for all. `scores` start with the predictors'."""
        reasons = self.eligibility.faults(cells, groups) if self.drops_rows else ()
        faults = [rows for _, rows in reasons]
        faults += [
            np.isnan(score)
            for scheme, score in zip(self.predictors, scores, strict=False)
            if scheme.variable.name in self.required
        ]
        if groups.segments is not None and self.segment is not None:
            faults.append(groups.segments != self.segment)
        if self.excluded is not None:
            faults.append(self.excluded[groups.filled(size)])
        return np.flatnonzero(~np.logical_or.reduce(faults)) if faults else None


def model_columns(schemes: Sequence[Scheme], scores: Iterator[Floats], rows: int) -> Floats:
    values = np.empty((sum(scheme.width for scheme in schemes), rows))
    start = 0
    for scheme, score in zip(schemes, scores, strict=True):
        scheme.write(score, values[start : start + scheme.width])
        start += scheme.width
    return values


def cluster_numbers(column: pd.Series) -> Ints:
    """A number for each identifier that is the same whether a block holds it as text or not."""
    if column.dtype.kind in "iub":  # long identifiers would collide as floats
        return column.to_numpy(np.int64, na_value=0, copy=True)
    if column.dtype.kind == "f":
        return _numbered(column.to_numpy(np.float64, na_value=0.0))
    codes, distinct = column.factorize()
    return np.array([*map(_cluster_number, distinct.tolist()), 0], dtype=np.int64)[codes]


def _numbered(ids: Floats) -> Ints:
    whole = (ids == np.floor(ids)) & (np.abs(ids) < 2.0**63)
    return np.where(whole, np.where(whole, ids, 0).astype(np.int64), ids.view(np.int64))


def _cluster_number(value: object) -> int:
    text = " ".join(str(value).split())
    if re.fullmatch(r"-?[0-9]{1,19}", text) and abs(int(text)) < 2**63:
        return int(text)
    if "." in text and isinstance(number := parse(text), float):
        return int(_numbered(np.array([number]))[0])
    # "Leeds" and "leeds" are one store, but generated identifiers may differ only in case.
    if not any(map(str.isdigit, text)):
        text = text.casefold()
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
