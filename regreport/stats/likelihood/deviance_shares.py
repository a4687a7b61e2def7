"""What each term takes off the deviance, averaged over orders of entry."""

import math

import numpy as np
from scipy import special

from regreport.arrays import Floats, Ints
from regreport.kernels.gains.orderings import Gains, SampledGains, spread_orderings
from regreport.progress import parallel_map
from regreport.stats.hierarchy import HierarchicalSpace, random_orderings
from regreport.stats.likelihood.subset_fits import SubsetFits
from regreport.stats.model import ModelSpace

FIRST_PAIRS = 24
MOST_PAIRS = 4000
MOST_SAMPLING_COST = 2e10
CONTROL_PART = 0.8
"""Of the permitted error, for the control's own mean. Independent errors add in squares."""


def exact_gains(fits: SubsetFits, losses: Floats, by_size: bool) -> Gains:
    """From the deviance of every subset."""
    terms, weight = len(fits.widths), fits.weight
    sizes = np.bitwise_count(np.arange(len(losses) // 2)).astype(np.int64)
    subsets = special.comb(terms - 1, np.arange(terms))
    drops, kruskal = np.empty((terms, terms)), np.empty(terms)
    for term in range(terms):
        pairs = losses.reshape(-1, 2, 2**term)
        drop = np.maximum(pairs[:, 0] - pairs[:, 1], 0).ravel()
        drops[term] = np.bincount(sizes, drop) / subsets
        kruskal[term] = np.mean(np.bincount(sizes, -np.expm1(-drop / weight)) / subsets)
    mean, base = drops.mean(axis=1)[None], fits.base_loss[0, 0] or np.inf
    sized = drops[None] / base if by_size else None
    return Gains(kruskal[None], mean / (weight * math.log(2)), mean / base, sized)


def ordered_gains(fits: SubsetFits, orderings: Ints) -> Gains:
    kruskal, bits = _by_ordering(fits, orderings).mean(axis=1)
    return _gains(fits, kruskal, bits)


def sampled_gains(fits: SubsetFits, control: ModelSpace, error: float, seed: int) -> SampledGains:
    """The linear model's mean gains, and a sample of how far this model's differ from them.

    The two move together from one order to the next, so few orders give the difference.
    """
    terms = len(fits.widths)
    known, known_errors = _control_means(control, error * CONTROL_PART, seed)
    most = int(np.clip(MOST_SAMPLING_COST / (2 * terms * fits.cost), FIRST_PAIRS, MOST_PAIRS))
    own, linear = np.empty((2, 2, 0, terms))
    wanted = FIRST_PAIRS
    while True:
        pairs = _pairs_of_orders(control, wanted - own.shape[1], [seed, wanted])
        fresh = _by_ordering(fits, pairs.reshape(-1, terms)).reshape(2, -1, 2, terms).mean(axis=2)
        controls = np.stack([_measures(control.gains(pair)) for pair in pairs], axis=1)
        own, linear = np.hstack([own, fresh]), np.hstack([linear, controls])
        # Bits have the same total in every order, and one multiple for all terms keeps that total.
        total = own[1, 0].sum()
        multiple = total / (linear[1, 0].sum() or np.inf)
        differences = own - multiple * linear
        margins = special.stdtrit(wanted - 1, 0.975) * differences.std(axis=1, ddof=1)
        errors = np.hypot(margins / math.sqrt(wanted), multiple * known_errors)
        room = np.maximum((error * total) ** 2 - (multiple * known_errors[1]) ** 2, 0)
        room = np.maximum(room, (1 - CONTROL_PART**2) * (error * total) ** 2)
        needed = np.max(margins[1] ** 2 / np.where(room > 0, room, np.inf))
        if needed <= wanted or wanted == most:
            means = np.maximum(differences.mean(axis=1) + multiple * known, 0)
            return SampledGains(_gains(fits, *means), _gains(fits, *errors), 2 * wanted)
        wanted = int(min(most, max(1.1 * needed, 1.25 * wanted)))


def row_contributions(fits: SubsetFits, orderings: Ints | None, seed: int) -> Floats:
    """Each row's unweighted part in each term's mean drop, and last in the null deviance."""
    terms, comparisons = len(fits.widths), fits.data.comparisons
    if orderings is None:
        orderings = spread_orderings(terms, 2 * terms, seed)

    def along(ordering: Ints) -> Floats:
        deviances = comparisons.row_deviances(fits.along(ordering[None]).coefficients)
        return -np.diff(deviances, axis=0)[ordering.argsort()]

    drops = sum(parallel_map("Following orderings", along, orderings)) / len(orderings)
    null = fits.data.fit(np.zeros((1, len(comparisons.columns)), bool)).coefficients
    return np.vstack([drops, comparisons.row_deviances(null)])


def _pairs_of_orders(space: ModelSpace, count: int, seed: list[int]) -> Ints:
    """(count, 2, terms). Each order is paired with its reverse, unless a hierarchy bars that."""
    if isinstance(space, HierarchicalSpace):
        return random_orderings(space.needs, 2 * count, seed).reshape(count, 2, -1)
    terms = np.tile(np.arange(len(space.widths)), (count, 1))
    forward = np.random.default_rng(seed).permuted(terms, axis=1)
    return np.stack([forward, forward[:, ::-1]], axis=1)


def _control_means(control: ModelSpace, error: float, seed: int) -> tuple[Floats, Floats]:
    if control.exact_is_cheap(22):
        means = _measures(control.gains())
        return means, np.zeros_like(means)
    sampled = control.sampled_gains(error, seed)
    return _measures(sampled.gains), _measures(sampled.errors)


def _measures(gains: Gains) -> Floats:
    return np.vstack([gains.kruskal, gains.bits])


def _by_ordering(fits: SubsetFits, orderings: Ints) -> Floats:
    """Kruskal's weights and bits, as (2, orderings, terms)."""
    count, terms = orderings.shape

    def follow(chunk: slice) -> Floats:
        return fits.along(orderings[chunk]).loss.reshape(-1, terms + 1)

    losses = np.vstack(list(parallel_map("Following orderings", follow, fits.chunks(count, terms))))
    drops = np.take_along_axis(-np.diff(losses), orderings.argsort(axis=1), axis=1)
    drops = np.maximum(drops, 0) / fits.weight
    return np.array([-np.expm1(-drops), drops / math.log(2)])


def _gains(fits: SubsetFits, kruskal: Floats, bits: Floats) -> Gains:
    lmg = bits * fits.weight * math.log(2) / (fits.base_loss[0, 0] or np.inf)
    return Gains(kruskal[None], bits[None], lmg[None])
