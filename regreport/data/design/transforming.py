"""Giving a design its curves and logs, from the values in the rows that it uses."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.data.coding.scheme import Scheme
from regreport.data.design.coded import Design
from regreport.data.design.records import TRANSFORMS
from regreport.data.phrases import counted
from regreport.data.terms import Rows, Variable, VariableRecord
from regreport.data.transforms import FEWEST_VALUES, Basis
from regreport.errors import DataError, SpecError
from regreport.spec import Transform

MOST_DISTINCT = 10_000


class _Values(NamedTuple):
    """Of one variable. Those of blocks merge, with one result however the rows were split."""

    distinct: Floats
    """All of them, or if there are many, those with the lowest hashes."""
    weights: Floats
    """Of the rows that have each."""
    not_positive: int

    @classmethod
    def of(cls, values: Floats, weights: Floats, not_positive: int) -> "_Values":
        known = ~np.isnan(values)
        distinct, which = np.unique(values[known] + 0.0, return_inverse=True)
        kept = pd.util.hash_array(distinct).argsort()[:MOST_DISTINCT]
        return cls(distinct[kept], np.bincount(which, weights[known])[kept], not_positive)

    def merged(self, other: "_Values") -> "_Values":
        values = np.append(self.distinct, other.distinct)
        weights = np.append(self.weights, other.weights)
        return self.of(values, weights, self.not_positive + other.not_positive)


def with_transforms(
    design: Design, wanted: Mapping[str, Transform], known: Mapping[str, Basis] | None = None
) -> Design:
    """The design with these transforms of variables that have none. It takes a pass over the rows.

    A segment is given the bases that are `known` from the whole data.
    """
    variables = {variable.name: variable for variable in design.variables}
    wanted = {name: kind for name, kind in wanted.items() if name in variables}
    bases = {name: basis for name, basis in (known or {}).items() if name in wanted}
    for name, kind in wanted.items():
        _require_number(variables[name], kind)
    # The whole data may have dropped a row that a segment uses, so logs are checked again.
    if fresh := [name for name, kind in wanted.items() if name not in bases or kind == "log"]:
        columns = [column for variable in design.variables for column in variable.columns]
        work = partial(_values_at, [columns.index(name) for name in fresh])
        found = zip(*design.map("Placing the curves", work), strict=True)
        for name, blocks in zip(fresh, found, strict=False):
            values = reduce(_Values.merged, blocks)
            if name not in bases or values.not_positive:
                bases[name] = _basis(name, wanted[name], values)
    return _with_bases(design, bases) if bases else design


def _values_at(places: list[int], rows: Rows) -> list[_Values]:
    weights = rows.weights_or_ones
    return [_Values.of(own, weights, int(np.sum(own <= 0))) for own in rows.values[places]]


def _require_number(variable: Variable, kind: Transform) -> None:
    if variable.levels:
        raise SpecError(
            f"{variable.name!r} is read as categories, so it cannot take the transform {kind!r}. "
            "Leave it out of transform, or give its answers numbers with numeric or recode."
        )


def _basis(name: str, kind: Transform, values: _Values) -> Basis:
    if kind == "log" and values.not_positive:
        raise DataError(
            f"{name!r} is zero or negative in {counted(values.not_positive, 'row')}, and only a "
            "positive number has a log.",
            "List those values in missing_codes if they are not answers, or change transform.",
        )
    if len(values.distinct) < FEWEST_VALUES[kind]:
        raise DataError(
            f"{name!r} has {counted(len(values.distinct), 'different value')} in the rows used, "
            f"and the transform {kind!r} needs at least {FEWEST_VALUES[kind]}.",
            "Leave it out of transform.",
        )
    return Basis.of(kind, values.distinct, values.weights)


def _with_bases(design: Design, bases: Mapping[str, Basis]) -> Design:
    def variable(own: Variable) -> Variable:
        return replace(own, basis=bases.get(own.name, own.basis))

    def scheme(own: Scheme) -> Scheme:
        return replace(own, variable=variable(own.variable))

    def record(own: VariableRecord) -> VariableRecord:
        basis = bases.get(own.name)
        return replace(own, coding=f"{own.coding}; {TRANSFORMS[basis.kind]}") if basis else own

    coder = design._coder
    eligibility = replace(coder.eligibility, response=scheme(coder.eligibility.response))
    predictors = tuple(map(scheme, coder.predictors))
    return replace(
        design,
        response=variable(design.response),
        terms=tuple(replace(t, variables=tuple(map(variable, t.variables))) for t in design.terms),
        ledger=replace(design.ledger, variables=tuple(map(record, design.ledger.variables))),
        _coder=replace(coder, eligibility=eligibility, predictors=predictors),
        _held=None,
    )
