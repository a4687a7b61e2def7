"""What each term adds to the terms before it, averaged over all, given or sampled orderings."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from regreport.arrays import Floats, Ints
from regreport.kernels.enumeration import CHUNK_COST
from regreport.kernels.gains.pairs import MEASURES, THREAD_COST, mean_gains
from regreport.kernels.gains.sequences import cross_products, ordering_cost, summed_gains
from regreport.kernels.reorder import contiguous
from regreport.progress import parallel_map

# Sampling stops at this many orderings or this much work, whichever comes first.
MOST_ORDERINGS = 2_000_000
MOST_SAMPLING_COST = 4e10
FIRST_BLOCKS = 16
FEWEST_BLOCKS = 4


@dataclass(frozen=True)
class Gains:
    """Means as (B, p): squared partial correlations, bits, and drops in SSE.

    `lmg_by_size` is the mean drop in SSE as [triangle, term, number of terms before it].
    """

    kruskal: Floats
    bits: Floats
    lmg: Floats
    lmg_by_size: Floats | None = None


@dataclass(frozen=True)
class SampledGains:
    """Estimates, the half-widths of their 95% intervals, and the number of orderings used."""

    gains: Gains
    errors: Gains
    orderings: int


def exact_gains(triangles: Floats, widths: Ints, *, by_size: bool = False) -> Gains:
    """The means over all p! orderings, from the 2^p subsets."""
    means, sized = mean_gains(
        contiguous(triangles, np.float64), contiguous(widths, np.int64), by_size=by_size
    )
    return _gains(means, None if sized is None else np.maximum(sized, 0.0))


def ordered_gains(triangles: Floats, widths: Ints, orderings: Ints) -> Gains:
    """The means over the given (K, p) orderings, each of which lists the terms first to last."""
    triangles, orderings = contiguous(triangles, np.float64), contiguous(orderings, np.int64)
    if not len(orderings) or (np.sort(orderings, axis=1) != np.arange(len(widths))).any():
        raise ValueError("Every ordering must list each term once.")
    # A single ordering is cheap, and its figures are read to the last digit.
    tolerance = 1e-9 if len(orderings) > 1 else 0.0
    cost = ordering_cost(triangles.shape[1], accurate=len(orderings) == 1)
    at_once = max(8, int(THREAD_COST / cost) // 8 * 8)
    step = max(1, at_once // len(orderings))
    jobs = [
        (slice(first, first + step), slice(start, start + at_once))
        for first in range(0, len(triangles), step)
        for start in range(0, len(orderings), at_once)
    ]

    def add_up(job: tuple[slice, slice]) -> Floats:
        some = triangles[job[0]]
        return summed_gains(some, cross_products(some, tolerance), widths, orderings[job[1]])

    sums = np.zeros((len(triangles), MEASURES, len(widths)))
    for job, part in zip(jobs, parallel_map("Following orderings", add_up, jobs), strict=True):
        sums[job[0]] += part
    return _gains(sums.transpose(1, 0, 2) / len(orderings))


def spread_orderings(p: int, count: int, seed: int | list[int]) -> Ints:
    """Random orderings as (count, p), each followed by its reverse.

    A term's gain depends most on its position. Every 2p orderings are the rows of a random Latin
    square and their reverses, which put each term in each position twice. The rest sort a Latin
    hypercube, which spreads each term over the positions as well as fewer orderings can.
    """
    random = np.random.default_rng(seed)
    squares, rest = divmod((count + 1) // 2, p)
    labels, offsets = random.permuted(np.tile(np.arange(p), (2, squares, 1)), axis=2)
    shifts = offsets[:, None] + np.arange(p)[:, None]
    balanced = np.tile(labels, 2)[np.arange(squares)[:, None, None], shifts]
    strata = random.permuted(np.tile(np.arange(rest)[:, None], p), axis=0)
    keys = (strata + random.random(strata.shape)) * random.choice([-1, 1], strata.shape)
    forward = np.concatenate([balanced.reshape(-1, p), np.argsort(keys, axis=1)])
    return np.stack([forward, forward[:, ::-1]], axis=1).reshape(-1, p)[:count]


def sampled_gains(
    triangle: Floats, widths: Ints, *, error: float = 0.001, seed: int
) -> SampledGains:
    """Sample orderings until every Theil and LMG share is within `error`, or the cap is reached.

    Blocks of orderings are independent, so the spread of their means gives Student's interval.
    """
    triangles, p = contiguous(triangle, np.float64)[None], len(widths)
    products = cross_products(triangles, error * 1e-3)
    size = 2 * p * -(-32 // p)
    cost = ordering_cost(len(triangle), accurate=not len(products))
    most = max(FEWEST_BLOCKS, int(min(MOST_ORDERINGS, MOST_SAMPLING_COST / cost)) // size)
    at_once = max(8, int(CHUNK_COST / cost) // 8 * 8)
    step = max(1, int(THREAD_COST / (cost * size)))

    def add_up(job: tuple[range, int]) -> Floats:
        blocks, start = job
        orderings = spread_orderings(p, size * len(blocks), [seed, blocks[0]])
        return np.concatenate(
            [
                summed_gains(triangles, products, widths, block[start : start + at_once])
                for block in contiguous(orderings, np.int64).reshape(len(blocks), size, p)
            ]
        )

    means = np.zeros((0, MEASURES, p))
    wanted = min(FIRST_BLOCKS, most)
    while True:
        fresh = range(len(means), wanted)
        jobs = [
            (fresh[first : first + step], start)
            for first in range(0, len(fresh), step)
            for start in range(0, size, at_once)
        ]
        means = np.concatenate([means, np.zeros((len(fresh), MEASURES, p))])
        for job, part in zip(jobs, parallel_map("Sampling orderings", add_up, jobs), strict=True):
            means[job[0]] += part / size
        mean = means.mean(axis=0)
        errors = stdtrit(wanted - 1, 0.975) * means.std(axis=0, ddof=1) / np.sqrt(wanted)
        # Bits and SSE gains have the same total in every ordering, so shares need no delta method.
        totals = np.maximum(mean[1:].sum(axis=1), np.finfo(np.float64).tiny)
        excess = (errors[1:].max(axis=1) / totals).max() / error
        if excess < 1 or wanted == most:
            return SampledGains(_gains(mean[:, None]), _gains(errors[:, None]), wanted * size)
        wanted = min(most, int(wanted * np.clip(excess**2, 1.25, 4.0)))


def _gains(means: Floats, by_size: Floats | None = None) -> Gains:
    kruskal, bits, lmg = np.maximum(means, 0.0, order="C")  # rounding can leave a nil gain below 0
    return Gains(kruskal, bits, lmg, by_size)
