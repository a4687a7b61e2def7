"""Exact importance: sums over every pair of subsets that differ in one term.

A pass puts a few terms last. For each subset of the others it expands a tile, the SSEs of all
subsets of those few, and adds up the pairs inside it. Nothing of size 2^p is stored.
"""

from functools import cache
from math import comb

import numpy as np

from regreport.arrays import Floats, Ints
from regreport.kernels.enumeration import CHUNK_COST, Walk, advance_walk, open_walk, walk_cost
from regreport.kernels.lanes import LANES, entry, load, log2, splat, store, trailing_zeros, vectors
from regreport.progress import parallel_map

# A tile and its reciprocals take 128 bytes a subset, and should stay in a near cache.
TILE_TERMS = 10
# Jobs that cost more than this are cut up for threads to share.
THREAD_COST = 1e7
MEASURES = 3
_PAIR_COST = 5


def exact_cost(widths: Ints) -> float:
    """The work of exact importance for one triangle, in subsets of single-column terms."""
    if len(widths) > 62:
        return np.inf
    costs = [
        sum(walk_cost(some[terms], _PAIR_COST * tiled)[0] for terms, tiled in _passes(some))
        for some in (widths, np.ones_like(widths))
    ]
    return float(2.0 ** len(widths) * costs[0] / costs[1])


def mean_gains(triangles: Floats, widths: Ints, *, by_size: bool) -> tuple[Floats, Floats | None]:
    """Kruskal's weights, bits and SSE gains as (3, B, p); and SSE gains by size as (B, p, p)."""
    count, p = len(triangles), len(widths)
    pairs_of_size = np.array([comb(p - 1, size) for size in range(p)], np.float64)
    # `run` ratios of SSEs can be multiplied without underflow, and then share one logarithm.
    span = np.log2(np.square(triangles[:, :, -1]).sum(axis=1) / triangles[:, -1, -1] ** 2)
    run = max(1, int(1000 / (span.max(initial=0.0) + 1e-3)))

    jobs = []
    for terms, tiled in _passes(widths):
        walk = Walk(triangles, widths, terms, tile_terms=tiled, leaf_cost=_PAIR_COST * tiled)
        cost = np.clip(walk.cost * walk.items / LANES / 16, THREAD_COST, CHUNK_COST)
        jobs += [(walk, terms[::-1][:tiled], items) for items in walk.chunks(cost)]

    def add_up(job: tuple[Walk, Ints, range]) -> Floats:
        """Mean gains as [triangle, measure, tiled term, terms before it]."""
        walk, terms, items = job
        tiled, groups = len(terms), -(-len(items) // LANES)
        sums = np.zeros(
            ((items[-1] >> walk.lead) - (items[0] >> walk.lead) + 1, MEASURES, tiled, p)
        )
        tile, lane_sums = vectors(2 << tiled), vectors(MEASURES * tiled * p)
        masks, ends = _masks_by_size(tiled - 1)
        _sum_pairs(*walk.state(), items[0], groups, masks, ends, run, tile, lane_sums, sums)
        sums /= pairs_of_size
        return sums

    threaded = sum(walk.cost * len(items) for walk, _, items in jobs) > LANES * THREAD_COST
    parts = (
        parallel_map("Averaging over orderings", add_up, jobs) if threaded else map(add_up, jobs)
    )
    means = np.zeros((count, MEASURES, p))
    sized = np.zeros((count, p, p)) if by_size else None
    for (walk, terms, items), part in zip(jobs, parts, strict=True):
        owners = slice(items[0] >> walk.lead, (items[-1] >> walk.lead) + 1)
        means[owners, :, terms] += part @ np.full(p, 1 / p)
        if sized is not None:
            sized[owners, terms] += part[:, -1]
    return means.transpose(1, 0, 2), sized


def _passes(widths: Ints) -> list[tuple[Ints, int]]:
    """Each pass's order of the terms, and how many it tiles. Wide terms cost less up front."""
    widest_first = np.argsort(-widths, kind="stable")
    count = -(-len(widths) // TILE_TERMS)
    turns = np.arange(len(widths)) % count
    return [
        (widest_first[np.argsort(turns == turn, kind="stable")], len(widest_first[turn::count]))
        for turn in range(count)
    ]


@cache
def _masks_by_size(bits: int) -> tuple[Ints, Ints]:
    """All masks in order of their number of set bits, and where each number begins and ends."""
    sizes = np.bitwise_count(np.arange(1 << bits))
    return np.argsort(sizes, kind="stable").astype(np.int64), np.append(
        0, np.cumsum(np.bincount(sizes))
    ).astype(np.int64)


@entry
def _sum_pairs(
    work: Floats,
    sources: Ints,
    starts: Ints,
    triangles: Floats,
    columns: Ints,
    lead: int,
    first_item: int,
    groups: int,
    masks: Ints,
    ends: Ints,
    run: int,
    tile: Floats,
    lane_sums: Floats,
    sums: Floats,
) -> None:
    """Add the gains of `groups` times eight items to sums[triangle, measure, bit, terms before]."""
    p, tiled = len(starts) - 1, len(ends) - 1
    leaves, plane = 1 << tiled, tiled * p
    for group in range(groups):
        item = first_item + group * LANES
        open_walk(work, sources, starts, triangles, columns, lead, item)
        for at in range(MEASURES * plane):
            store(lane_sums, at, splat(0.0))
        left_out = 0
        for number in range(1 << (p - lead - tiled)):
            if number:
                left_out += 1 - trailing_zeros(number)
            advance_walk(work, sources, starts, number << tiled, leaves, tile)
            for leaf in range(leaves):
                store(tile, leaves + leaf, 1.0 / load(tile, leaf))
            for bit in range(tiled):
                flag = 1 << bit
                for size in range(tiled):
                    partial, bits, gain = splat(0.0), splat(0.0), splat(0.0)
                    begin, end = ends[size], ends[size + 1]
                    while begin < end:
                        stop = begin + run if begin + run < end else end
                        ratio = splat(1.0)
                        for k in range(np.uint64(begin), np.uint64(stop)):
                            kept = masks[k] + (masks[k] & -flag)  # opens a zero at this bit
                            after, inverse = load(tile, kept), load(tile, leaves + kept + flag)
                            drop = load(tile, kept + flag) - after
                            gain += drop
                            partial += drop * inverse
                            ratio *= after * inverse
                        bits -= log2(ratio)
                        begin = stop
                    at = bit * p + left_out + size
                    store(lane_sums, at, load(lane_sums, at) + partial)
                    store(lane_sums, plane + at, load(lane_sums, plane + at) + bits)
                    store(lane_sums, 2 * plane + at, load(lane_sums, 2 * plane + at) + gain)
        for lane in range(LANES):
            if (item + lane) >> lead < len(triangles):
                owner = ((item + lane) >> lead) - (first_item >> lead)
                most = p - 1
                for term in range(lead):
                    most -= (item + lane) >> term & 1
                for row in range(MEASURES * tiled):
                    measure, bit = row // tiled, row % tiled
                    for out in range(p - lead):
                        sums[owner, measure, bit, most - out] += lane_sums[row * p + out, lane]
