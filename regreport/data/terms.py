"""The vocabulary of a coded data set: variables, terms, rows, findings and the ledger."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.data.phrases import Mention, Several
from regreport.data.transforms import Basis
from regreport.spec import End, Spec

Kind = Literal["number", "rating", "binary", "categorical"]
Evidence = Literal["user", "file", "data", "guess"]
"""What a fact about a column rests on: an option, the file's own declaration, data that leave no
doubt, or the likelier of two readings."""


@dataclass(frozen=True)
class Scale:
    """A rating's ends after recoding, and what they mean where labels say so."""

    low: float
    high: float
    low_label: str | None = None
    high_label: str | None = None
    good_end: End | None = "high"
    """The favourable end. None if the ends have words that do not show which it is."""
    nps: bool = False
    """Whether the values are -100, 0 and 100, whose mean is a Net Promoter Score."""

    @property
    def binary(self) -> bool:
        return self.high - self.low == 1

    @property
    def worded(self) -> bool:
        return any(map(str.isalpha, f"{self.low_label or ''}{self.high_label or ''}"))

    def turned(self) -> "Scale":
        """The same scale with its numbers running the other way."""
        other: End | None = self.good_end and ("low" if self.good_end == "high" else "high")
        return Scale(self.low, self.high, self.high_label, self.low_label, other)


@dataclass(frozen=True)
class Variable:
    """One column of the data as the model reads it."""

    name: str
    label: str
    levels: tuple[str, ...] = ()
    """A categorical's levels, the reference first. Empty for a number."""
    scale: Scale | None = None
    """Set for ratings and for 0/1 variables."""
    basis: Basis | None = None
    """Set by the option `transform`."""
    usual_place: int = 0
    """Where the reference would stand among the levels without the option `reference`."""
    parents: tuple["Variable", ...] = ()
    """The two predictors of an interaction."""

    @property
    def discrete(self) -> bool:
        """Whether it has categories, or only two values."""
        return bool(self.levels or (self.scale and self.scale.binary))

    @property
    def logged(self) -> bool:
        return self.basis is not None and self.basis.kind == "log"

    @property
    def curved(self) -> bool:
        """Whether it is a quadratic or a spline, which no one slope or sign describes."""
        return self.basis is not None and not self.logged

    def in_own_units(self, values: Floats) -> Floats:
        """From the values of its first column."""
        return np.exp(values) if self.logged else values

    @property
    def mention(self) -> Mention:
        return Mention(self.name, f"“{self.label}”")

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of its columns in the model."""
        if self.basis and self.curved:
            return tuple(f"{self.name}[{part}]" for part in self.basis.parts)
        if not self.levels:
            return (self.name,)
        return tuple(f"{self.name}[{level}]" for level in self.levels[1:])

    @property
    def column_labels(self) -> tuple[str, ...]:
        if self.basis:
            return tuple(f"{self.label} ({part})" for part in self.basis.parts or ["log"])
        if not self.levels:
            return (self.label,)
        return tuple(f"{self.label}: {level} vs {self.levels[0]}" for level in self.levels[1:])


def with_positions(variables: Iterable[Variable]) -> Iterator[tuple[Variable, Ints]]:
    """Each variable with the positions of its columns, where all stand side by side."""
    start = 0
    for variable in variables:
        end = start + len(variable.columns)
        yield variable, np.arange(start, end)
        start = end


def mentions(variables: Iterable[Variable], most: int = 5) -> Several:
    return Several([variable.mention for variable in variables], most)


@dataclass(frozen=True)
class Term:
    """A variable, or a group of them, whose columns are selected together and get one share."""

    name: str
    label: str
    variables: tuple[Variable, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(column for variable in self.variables for column in variable.columns)


def terms_of(variables: Iterable[Variable], spec: Spec) -> tuple[Term, ...]:
    """Each variable on its own, or with the rest of its group in the place of the first."""
    group_of = {name: group for group, members in spec.groups.items() for name in members}
    members: dict[str, list[Variable]] = {}
    for variable in variables:
        members.setdefault(group_of.get(variable.name, variable.name), []).append(variable)
    return tuple(
        Term(name, spec.labels.get(name, name) if name in spec.groups else own[0].label, tuple(own))
        for name, own in members.items()
    )


@dataclass(frozen=True)
class Rows:
    """Coded rows that the analysis uses."""

    values: Floats
    """C-ordered, (columns + 1, rows): each term's columns in turn, then the response.

    NaN occurs only in predictors and only under imputation, in all of a categorical's columns.
    """
    weights: Floats | None
    clusters: Ints | None
    """The same cluster has the same number in every block. The numbers need not be dense."""
    index: pd.Index
    segments: Ints | None = None
    """With `by`: each row's position in `Design.segments`, or -1 if it has no segment."""
    strata: Ints | None = None
    """Numbered as clusters are. No cluster is in two strata."""
    waves: Ints | None = None
    """With `wave`: each row's position in `Design.waves`, or -1 if it has no wave."""

    @property
    def weights_or_ones(self) -> Floats:
        return np.ones(len(self.index)) if self.weights is None else self.weights

    def take(self, positions: Ints) -> "Rows":
        def of(own: Any) -> Any:
            return None if own is None else own.take(positions, axis=-1)

        arrays = {name: of(own) for name, own in vars(self).items() if name != "index"}
        return Rows(index=self.index[positions], **arrays)

    @staticmethod
    def joined(blocks: Sequence["Rows"]) -> "Rows":
        def along(name: str) -> Any:
            parts = [getattr(block, name) for block in blocks]
            return None if parts[0] is None else np.concatenate(parts, axis=-1)

        index = blocks[0].index.append([block.index for block in blocks[1:]])
        arrays = {name: along(name) for name in vars(blocks[0]) if name != "index"}
        return Rows(index=index, **arrays)


@dataclass(frozen=True)
class Finding:
    """Something about the data that a reader should know, in plain words."""

    kind: str
    severity: Literal["note", "warning", "serious"]
    """A note stays in the audit; a warning is on the first page; serious also fails --strict."""
    text: str
    """A `Sentence`, if it mentions a variable."""
    columns: tuple[str, ...] = ()
    advice: str = ""
    """What the analyst can do about it. A report, which is for their client, leaves this out."""
    segments: tuple[str, ...] = ()
    """Those that it is about. Their own rows cannot show it, so their analyses inherit it."""
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Those that deal with it, for `Spec.merged`. The app offers them as a button."""
    waves: tuple[str, ...] = ()
    """Those that it is about."""

    def __str__(self) -> str:
        return f"{self.text} {self.advice}".rstrip()


@dataclass(frozen=True)
class VariableRecord:
    """A line of the audit: how one variable was read, and what its gaps cost."""

    name: str
    label: str
    role: Literal["response", "predictor"]
    kind: Kind
    coding: str
    good_end: End | None
    evidence: Evidence
    """What its kind rests on; or "guess", if any reading of it has a rival."""
    missing: int
    """Rows with no answer, among all that pass `where`."""
    cost: int
    """Rows that were dropped for this variable alone, and would be used without it."""
    missing_in: int
    """Otherwise usable rows in which it is missing: dropped if listwise, else to be imputed."""


@dataclass(frozen=True)
class Ledger:
    """The facts of the audit. It holds counts and codes, and no respondent's row."""

    rows_read: int
    rows_used: int
    dropped: Mapping[str, int]
    """Rows by the first reason that applies. They sum to `rows_read - rows_used`."""
    variables: tuple[VariableRecord, ...] = ()
    left_out: Mapping[str, str] = field(default_factory=dict)
    """Columns that are not predictors, and why."""
    notes: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
