"""The best models found so far, and the SSE that another must beat to join them."""

from typing import NamedTuple

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.kernels.lanes import (
    LANES,
    cell,
    entry,
    inner,
    int64,
    less_flags,
    padded_rows,
    read,
    splat,
)
from regreport.kernels.search.nodes import blank_basis, factor_work, from_factor
from regreport.progress import checkpoint

# SSEs closer than this are a tie. Without it a balanced design's exact ties would all be visited.
TIE = 1e-13
# Refitting checks for Cancel after this much work.
REFIT_SLICE = 500_000_000


class Incumbents(NamedTuple):
    """Unsorted places as [triangle, list, place]: a list for each size, or one list for a score.

    A value is `score[triangle, 0, size] * SSE + score[triangle, 1, size]`, and infinite in an empty
    place. `sse` is NaN until it has been computed from the factor. `codes` are hashes of members.
    """

    values: Floats
    sse: Floats
    codes: Ints
    members: Bools


def no_incumbents(count: int, lists: int, keep: int, p: int) -> Incumbents:
    shape = (count, lists, keep)
    empty = np.full(shape, np.inf)
    return Incumbents(
        empty, empty.copy(), np.zeros(shape, np.int64), np.zeros((*shape, p), np.bool_)
    )


def blank_limits(n: int) -> Floats:
    """One row for the SSE to beat, indexed by how far a size falls short of the full model's."""
    return padded_rows(1, n + LANES)


def merged(one: Incumbents, other: Incumbents) -> Incumbents:
    """The best distinct models of two searches of one triangle."""
    values, sse, codes, members = (np.hstack([a[0], b[0]]) for a, b in zip(one, other, strict=True))
    by_code = np.lexsort((values, codes))
    row, repeat = np.nonzero(np.diff(np.take_along_axis(codes, by_code, axis=1)) == 0)
    repeated = row, by_code[row, repeat + 1]
    values[repeated], sse[repeated], codes[repeated], members[repeated] = np.inf, np.inf, 0, False
    keep = one.values.shape[2]
    best = np.arange(len(values))[:, None], np.argsort(values, kind="stable")[:, :keep]
    return Incumbents(values[best][None], sse[best][None], codes[best][None], members[best][None])


def refit(
    triangles: Floats, starts: Ints, sizes: Ints, score: Floats, incumbents: Incumbents
) -> Ints:
    """Compute from the factor every SSE that `incumbents` lacks; return each triangle's work."""
    n, work = triangles.shape[1], np.zeros(len(triangles), np.int64)
    room = np.zeros(n, np.int64), blank_basis(n)
    while not _refit(triangles, starts, sizes, score, incumbents, work, *room):
        checkpoint()
    return work


@entry
def _refit(
    triangles: Floats,
    starts: Ints,
    sizes: Ints,
    score: Floats,
    incumbents: Incumbents,
    work: Ints,
    columns: Ints,
    basis: Floats,
) -> bool:
    spent, zero = 0, int64(0)
    count, lists, keep = incumbents.sse.shape
    for at in range(count * lists * keep):
        b, row, place = at // (lists * keep), at // keep % lists, at % keep
        if not np.isnan(incumbents.sse[b, row, place]):
            continue
        if spent > REFIT_SLICE:
            return False
        fixed = size = zero
        for term in range(len(sizes)):
            if incumbents.members[b, row, place, term]:
                size += sizes[term]
                for column in range(starts[term], starts[term + 1]):
                    columns[fixed] = column
                    fixed += 1
        sse = from_factor(triangles, b, columns, fixed, zero, basis, basis)
        incumbents.sse[b, row, place] = sse
        incumbents.values[b, row, place] = score[b, 0, size] * sse + score[b, 1, size]
        cost = factor_work(triangles.shape[1], fixed, zero)
        work[b] += cost
        spent += cost
    return True


@inner
def _worst(values: Floats, b: int, row: int) -> int:
    """The place with the highest value."""
    keep, worst, flat = values.shape[2], 0, b * values.shape[1] + row
    highest = cell(values, flat, 0)
    for first in range(0, keep, LANES):
        stop = first + LANES if first + LANES < keep else keep
        if stop == keep or less_flags(splat(highest), read(values, flat, first)):
            for place in range(first, stop):
                if cell(values, flat, place) > highest:
                    worst, highest = place, cell(values, flat, place)
    return worst


@inner
def set_limits(
    incumbents: Incumbents, b: int, score: Floats, limits: Floats, first: int, stop: int
) -> None:
    """Bring the limits of the sizes `first:stop` up to date."""
    full, scored = score.shape[2] - 1, incumbents.values.shape[1] == 1
    highest = -np.inf
    for size in range(first, stop):
        if size == first or not scored:
            row = int64(0) if scored else size
            highest = incumbents.values[b, row, _worst(incumbents.values, b, row)]
        limit = (highest - cell(score, 2 * b + 1, size)) / cell(score, 2 * b, size) * (1 - TIE)
        limits[0, full - size] = limit if limit > 0 else -np.inf


@inner
def offer(
    incumbents: Incumbents,
    b: int,
    score: Floats,
    limits: Floats,
    member: Bools,
    size: int,
    sse: float,
) -> int:
    """Put a model that is under its limit in the worst place of its list; return the work done."""
    values, codes = incumbents.values, incumbents.codes
    scored, keep = values.shape[1] == 1, values.shape[2]
    row, code, known = 0 if scored else size, 1, False
    for term in range(len(member)):
        code = (code ^ (code >> 29) ^ member[term]) * 0x2545F4914F6CDD1D + 1
    work = keep // 2 + 6 * len(member)
    for place in range(keep):
        known |= codes[b, row, place] == code
    if known:
        return work
    worst = _worst(values, b, row)
    values[b, row, worst] = score[b, 0, size] * sse + score[b, 1, size]
    codes[b, row, worst], incumbents.sse[b, row, worst] = code, np.nan
    for term in range(len(member)):
        incumbents.members[b, row, worst, term] = member[term]
    set_limits(incumbents, b, score, limits, row, score.shape[2] if scored else row + 1)
    return work
