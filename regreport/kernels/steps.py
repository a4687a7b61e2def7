"""What one step of forward, backward or stepwise selection could do to a model.

Every column is held in an orthonormal basis whose first `rank` axes span the model. A member also
has a dual, its row of the inverse factor, which points along what it alone adds. A column enters or
leaves by one Householder reflection, so a step costs the square of the columns and not their cube.
"""

import math

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.kernels.jit import kernel
from regreport.kernels.lanes import int64
from regreport.kernels.reorder import contiguous, term_starts

# A column of unit length whose residual is shorter than this lies in the model's span.
SPANNED = 1e-11
# A dual whose square has shrunk by more than this has lost digits, and the model is built afresh.
MOST_CANCELLATION = 1e4

_inner = kernel(_nrt=False, no_cpython_wrapper=True, fastmath={"reassoc", "contract"})


class StepwiseFits:
    """One fit for each of a stack of triangles, updated as terms enter and leave."""

    def __init__(self, triangles: Floats, widths: Ints) -> None:
        count, size = triangles.shape[:2]
        self._triangles, self._starts = contiguous(triangles, np.float64), term_starts(widths)
        self._columns, self._duals = np.empty((2, count, size, size))
        self._peaks, self._held = np.empty((count, size)), np.zeros((count, size), bool)
        self._scratch = np.empty((widths.max(initial=0) + 1, size))

    def toggles(self, members: Bools, models: Ints | None = None) -> tuple[Floats, Floats]:
        """For each model and term: the SSE that the term saves, and the SSE of the model with it.

        `members` has a row for each of `models`, by default all. Neither figure is a difference of
        two SSEs, and both are NaN for a term that the model spans.
        """
        asked = np.arange(len(members)) if models is None else contiguous(models, np.int64)
        saved, with_term = np.empty((2, *members.shape))
        state = self._columns, self._duals, self._peaks, self._held, self._scratch
        members = contiguous(members, np.bool_)
        _toggles(self._triangles, self._starts, asked, members, saved, with_term, *state)
        return saved, with_term


@_inner
def _dot(first: Floats, second: Floats) -> float:
    product = 0.0
    for i in range(len(first)):
        product += first[i] * second[i]
    return product


@_inner
def _subtract(target: Floats, multiple: float, direction: Floats) -> None:
    for i in range(len(target)):
        target[i] -= multiple * direction[i]


@_inner
def _scale(target: Floats, multiple: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] = multiple * source[i]


@_inner
def _householder(mirror: Floats, vector: Floats, axis: int) -> None:
    """Make m such that subtracting (m'v) m turns the vector on to an axis."""
    _scale(mirror, 1 / math.sqrt(_dot(vector, vector)), vector)
    mirror[axis] += math.copysign(1.0, mirror[axis])
    _scale(mirror, 1 / math.sqrt(abs(mirror[axis])), mirror)


@_inner
def _enter(columns: Floats, duals: Floats, held: Bools, rank: int, new: int, spare: Floats) -> None:
    """Add column `new` to a model of `rank` columns."""
    beyond, mirror = columns[new, rank + 1 :], spare[rank:]
    if _dot(beyond, beyond) > 0:
        _householder(mirror, columns[new, rank:], int64(0))
        for j in range(len(held)):
            if not held[j]:
                _subtract(columns[j, rank:], _dot(mirror, columns[j, rank:]), mirror)
        _scale(beyond, 0.0, beyond)
    reciprocal = 1 / columns[new, rank]
    for j in range(len(held)):
        if held[j]:
            duals[j, rank] = -reciprocal * _dot(duals[j, :rank], columns[new, :rank])
    _scale(duals[new], 0.0, columns[new])
    duals[new, rank], held[new] = reciprocal, True


@_inner
def _leave(
    columns: Floats, duals: Floats, peaks: Floats, held: Bools, rank: int, old: int, spare: Floats
) -> bool:
    """Remove a column from the model; return whether the other duals kept their precision."""
    mirror, last, sound = spare[:rank], rank - 1, True
    _householder(mirror, duals[old, :rank], last)
    held[old], peaks[old] = False, 0.0
    for j in range(len(held)):
        _subtract(columns[j, :rank], _dot(mirror, columns[j, :rank]), mirror)
        if held[j]:
            _subtract(duals[j, :rank], _dot(mirror, duals[j, :rank]), mirror)
            square = _dot(duals[j, :last], duals[j, :last])
            columns[j, last], peaks[j] = 0.0, max(peaks[j], square + duals[j, last] ** 2)
            sound &= peaks[j] < MOST_CANCELLATION * square
    return sound


@_inner
def _project(rows: Floats, target: Floats, first: int, scratch: Floats) -> tuple[float, float]:
    """Squared lengths of the target's parts inside and outside the span of the rows.

    The target's coordinates begin at the rows' `first`. Modified Gram-Schmidt.
    """
    length, inside = len(target), 0.0
    rest = scratch[len(rows), :length]
    _scale(rest, 1.0, target)
    for k in range(len(rows)):
        unit = scratch[k, :length]
        _scale(unit, 1.0, rows[k, first : first + length])
        for earlier in range(k):
            _subtract(unit, _dot(unit, scratch[earlier, :length]), scratch[earlier, :length])
        norm = math.sqrt(_dot(unit, unit))
        if not norm > SPANNED:
            return math.nan, math.nan
        _scale(unit, 1 / norm, unit)
        part = _dot(unit, rest)
        _subtract(rest, part, unit)
        inside += part * part
    return inside, _dot(rest, rest)


@kernel(_nrt=False)
def _toggles(
    triangles: Floats,
    starts: Ints,
    models: Ints,
    members: Bools,
    saved: Floats,
    with_term: Floats,
    all_columns: Floats,
    all_duals: Floats,
    all_peaks: Floats,
    all_held: Bools,
    scratch: Floats,
) -> None:
    size, terms, spare = triangles.shape[1], len(starts) - 1, scratch[0]
    for at in range(len(models)):
        b, rank = models[at], 0
        columns, duals, peaks, held = all_columns[b], all_duals[b], all_peaks[b], all_held[b]
        for j in range(size):
            rank += held[j]
        for term in range(terms):
            for j in range(starts[term], starts[term + 1]):
                if rank and held[j] and not members[at, term]:
                    rank = rank - 1 if _leave(columns, duals, peaks, held, rank, j, spare) else 0
        for j in range(0 if rank else size):  # start from the empty model
            held[j], peaks[j] = False, 0.0
            for i in range(size):
                columns[j, i] = triangles[b, i, j]
        for term in range(terms):
            for j in range(starts[term], starts[term + 1]):
                if members[at, term] and not held[j]:
                    _enter(columns, duals, held, rank, j, spare)
                    rank += 1

        effects, residual = columns[size - 1, :rank], columns[size - 1, rank:]
        sse = _dot(residual, residual)
        for term in range(terms):
            first, stop = starts[term], starts[term + 1]
            if members[at, term]:
                saved[at, term] = _project(duals[first:stop], effects, int64(0), scratch)[0]
                with_term[at, term] = sse
            else:
                parts = _project(columns[first:stop], residual, rank, scratch)
                saved[at, term], with_term[at, term] = parts
