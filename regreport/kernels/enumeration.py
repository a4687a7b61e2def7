"""The SSE of every subset of the terms, at a constant cost per subset.

Keeping the first term drops its rows and columns from the factor, which is free. Leaving it out
folds its rows into the rest, which only ever adds to the SSE. A walk visits the subsets in the
order of a binary counter whose set bits are the terms left out, the last term lowest, and so makes
one fold a step. Each lane walks for an item: a triangle, and a choice among its `lead` first terms.
"""

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.kernels.lanes import LANES, entry, inner, int64, load, store, trailing_zeros, vectors
from regreport.kernels.reorder import column_order, contiguous, orthogonalise, term_starts
from regreport.progress import parallel_map

# In units of `walk_cost`, about a vector operation each: a few hundredths of a second.
CHUNK_COST = 1e8
# Keeps the corners of successive factors, where most of the work is, in different cache sets.
_PADDING = 5


def all_sse(triangle: Floats, widths: Ints) -> Floats:
    """The SSE of all 2^p subsets; bit j of the index says whether term j is in the model."""
    p = len(widths)
    terms = p - 1 - np.argsort(-widths[::-1], kind="stable")
    walk = Walk(contiguous(triangle, np.float64)[None], widths, terms, tile_terms=0, leaf_cost=16)
    leaves = 1 << (p - walk.lead)
    sse = np.empty((walk.items, leaves))

    def fill(items: range) -> None:
        tile = vectors(leaves)
        state = walk.state()
        for first in items[::LANES]:
            _walk_whole(*state, first, tile)
            sse[first : first + LANES] = tile.T[: walk.items - first]

    for _ in parallel_map("Fitting every subset", fill, walk.chunks()):
        pass
    return sse.ravel()[::-1].reshape((2,) * p).transpose(np.argsort(-terms)).flatten()


def walk_cost(widths: Ints, leaf_cost: float) -> Floats:
    """The work of one walk for each number of lead terms, 0 to p, with the terms in this order."""
    p, behind = len(widths), widths.sum() - np.cumsum(widths) + 2.0
    folds = 2.0 * widths * behind**2 * 2.0 ** np.arange(p)
    later_folds = np.append(np.cumsum(folds[::-1])[::-1], 0.0)
    return (later_folds + leaf_cost * 2.0**p) / 2.0 ** np.arange(p + 1)


class Walk:
    """Divides all subsets of some triangles into items: one for each choice of the lead terms."""

    def __init__(
        self, triangles: Floats, widths: Ints, terms: Ints, *, tile_terms: int, leaf_cost: float
    ) -> None:
        self.triangles = triangles
        self.starts = term_starts(widths[terms])
        self.columns = np.tile(column_order(widths, terms), (LANES, 1))
        costs = walk_cost(widths[terms], leaf_cost)
        opening = 2.0 * triangles.shape[1] ** 3
        self.lead = 0
        while self.lead < len(terms) - tile_terms and (
            len(triangles) << self.lead < (LANES if len(triangles) == 1 else 4 * LANES)
            or costs[self.lead] > max(CHUNK_COST, 4 * opening)
        ):
            self.lead += 1
        self.items = len(triangles) << self.lead
        self.cost = costs[self.lead] + opening

    def chunks(self, cost: float = CHUNK_COST) -> list[range]:
        """Runs of items of about the given cost."""
        step = LANES * max(1, int(cost / self.cost))
        return [range(self.items)[first : first + step] for first in range(0, self.items, step)]

    def state(self) -> tuple[Floats, Ints, Ints, Floats, Ints, int]:
        """The arguments of `open_walk` before the item, with scratch space for one thread."""
        n, levels = self.triangles.shape[1], len(self.starts)
        work = vectors(levels * (n * n + _PADDING))
        sources = np.zeros(max(levels, LANES), np.int64)
        return work, sources, self.starts, self.triangles, self.columns, self.lead


@inner
def _fold(work: Floats, source: int, target: int, n: int, first: int, stop: int) -> None:
    """Leave columns `first:stop` out of the factor at `source`; the rest goes to `target`.

    Gentleman's square-root-free Givens update, in the form that stays stable as a pivot grows.
    """
    origin, corner = source, n * n - 1
    for row in range(first, stop):
        folded, spare = source + row * n, target + row * n
        weight = load(work, folded + row)
        for i in range(stop, n - 1):
            x, pivot = load(work, folded + i), load(work, origin + i * n + i)
            weighted = weight * x
            grown = pivot + weighted * x
            inverse = 1.0 / grown
            cosine, sine = pivot * inverse, weighted * inverse
            weight *= cosine
            store(work, target + i * n + i, grown)
            for k in range(i + 1, n):
                other, unit = load(work, folded + k), load(work, origin + i * n + k)
                store(work, spare + k, other - x * unit)
                store(work, target + i * n + k, cosine * unit + sine * other)
            folded = spare
        x = load(work, folded + n - 1)
        store(work, target + corner, load(work, origin + corner) + weight * x * x)
        origin = target


@inner
def open_walk(
    work: Floats,
    sources: Ints,
    starts: Ints,
    triangles: Floats,
    columns: Ints,
    lead: int,
    item: int,
) -> None:
    """Give each lane the factor of its item, from `item` on; spare lanes repeat the last one."""
    n = triangles.shape[1]
    for lane in range(LANES):
        sources[lane] = min((item + lane) >> lead, len(triangles) - 1)
    orthogonalise(work, triangles, sources, columns)
    for term in range(len(sources)):
        sources[term] = 0
    for term in range(lead):
        for lane in range(LANES):
            work[n * n, lane] = (item + lane) >> (lead - 1 - term) & 1
        for row in range(starts[term], starts[term + 1]):  # a kept term's rows get zero weight
            store(work, row * n + row, load(work, row * n + row) * load(work, n * n))
        _fold(work, sources[0], sources[0], n, starts[term], starts[term + 1])


@inner
def advance_walk(
    work: Floats, sources: Ints, starts: Ints, counter: int, leaves: int, tile: Floats
) -> None:
    """Put the SSEs of the next `leaves` subsets, from number `counter`, at the start of `tile`."""
    p = len(starts) - 1
    n = starts[p] + 1
    corner = n * n - 1
    # The last two columns have a closed form, which spares three folds in four.
    step = 4 if leaves >= 4 and starts[p - 2] == n - 3 else 1
    for leaf in range(0, leaves, step):
        at = 0
        if counter + leaf:
            term = p - 1 - trailing_zeros(counter + leaf)
            at = (term + 1) * (n * n + _PADDING)
            _fold(work, sources[term], at, n, starts[term], starts[term + 1])
            for later in range(term + 1, p):
                sources[later] = at
        sse = load(work, at + corner)
        store(tile, leaf, sse)
        if step == 4:
            upper, lower = at + corner - 2 * n, at + corner - n
            d0, unit, z0 = load(work, upper - 2), load(work, upper - 1), load(work, upper)
            d1, z1 = load(work, lower - 1), load(work, lower)
            without_last, slope = sse + d1 * z1 * z1, z0 - unit * z1
            store(tile, leaf + 1, without_last)
            store(tile, leaf + 2, sse + slope * slope * d0 * d1 / (d1 + d0 * unit * unit))
            store(tile, leaf + 3, without_last + d0 * z0 * z0)


@entry
def _walk_whole(
    work: Floats,
    sources: Ints,
    starts: Ints,
    triangles: Floats,
    columns: Ints,
    lead: int,
    item: int,
    tile: Floats,
) -> None:
    open_walk(work, sources, starts, triangles, columns, lead, item)
    advance_walk(work, sources, starts, int64(0), len(tile), tile)
