"""Interactions with a coefficient that would rest on a few cases. See docs/privacy.md."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats
from regreport.data.design.census import Base, base_of
from regreport.data.design.coded import Design
from regreport.data.terms import Rows, Variable

Slice = tuple[int, int]
"""The place of an interaction, and a category of one of its parents."""


def thin_interactions(design: Design, min_base: int) -> list[Variable]:
    """Those with a thin cell, or with a category in which the other parent hardly varies."""
    interactions = [
        own
        for own in design.interactions
        if design.withheld.keys().isdisjoint(each.name for each in (own, *own.parents))
    ]
    if min_base == 1 or not interactions:
        return []
    pairs = [sorted(own.parents, key=lambda parent: not parent.discrete) for own in interactions]
    columns = [column for variable in design.variables for column in variable.columns]
    # A value that nearly every case shares is the median of the block that has the most cases.
    usual: dict[Slice, tuple[int, float]] = {}
    for medians in design.map("Counting cells", partial(_medians, pairs, columns)):
        usual |= {key: max(found, usual.get(key, found)) for key, found in medians.items()}
    bases: dict[Slice, dict[float, Base]] = {}
    work = partial(_count, pairs, columns, usual, design.frequencies, min_base)
    for block in design.map("Counting cells", work):
        for key, cell, base in block:
            own = bases.setdefault(key, {})
            own[cell] = own.get(cell, Base()) + base
    thin = {key[0] for key, own in bases.items() if _is_thin(pairs[key[0]][1], own, min_base)}
    return [interactions[place] for place in sorted(thin)]


def _is_thin(variable: Variable, cells: dict[float, Base], min_base: int) -> bool:
    """For a number, cell 0 has the cases at its usual value, and cell 1 the rest."""
    if variable.discrete:
        return any(base.size < min_base for base in cells.values())
    usual, rest = cells.get(0, Base()), cells.get(1, Base())
    hardly_varies = 0 < rest.size < min_base and rest.cases <= usual.cases
    everyone = usual + rest
    too_few = everyone.size < min_base or everyone.cases < min_base * len(variable.columns)
    return hardly_varies or too_few


def _scores(variable: Variable, columns: list[str], rows: Rows) -> Floats:
    """A number's first column, or a category's position."""
    values = rows.values[[columns.index(column) for column in variable.columns]]
    return np.arange(1, len(values) + 1) @ values if variable.levels else values[0]


def _slices(
    pairs: Sequence[Sequence[Variable]], columns: list[str], rows: Rows
) -> Iterator[tuple[Slice, Bools, Floats]]:
    """Each one's rows, and the other parent's scores.

    Of two numbers, the one slice is the cases where the first is not at its median.
    """
    for place, pair in enumerate(pairs):
        first, second = (_scores(parent, columns, rows) for parent in pair)
        known = ~np.isnan(first + second)
        if pair[0].discrete:
            for category in pd.unique(first[known]):
                yield (place, category), known & (first == category), second
        elif known.any():
            yield (place, 0), known & (first != _median(first[known])), second


def _median(values: Floats) -> float:
    return float(np.quantile(values, 0.5, method="higher"))


def _medians(
    pairs: Sequence[Sequence[Variable]], columns: list[str], rows: Rows
) -> dict[Slice, tuple[int, float]]:
    slices = ((key, scores[members]) for key, members, scores in _slices(pairs, columns, rows))
    return {key: (len(scores), _median(scores)) for key, scores in slices if len(scores)}


def _count(
    pairs: Sequence[Sequence[Variable]],
    columns: list[str],
    usual: dict[Slice, tuple[int, float]],
    frequencies: bool,
    min_base: int,
    rows: Rows,
) -> list[tuple[Slice, float, Base]]:
    counted = []
    for key, members, scores in _slices(pairs, columns, rows):
        if members.any():
            cells = scores if pairs[key[0]][1].discrete else 1.0 * (scores != usual[key][1])
            counted += [
                (key, cell, base_of(rows, frequencies, min_base, members & (cells == cell)))
                for cell in pd.unique(cells[members])
            ]
    return counted
