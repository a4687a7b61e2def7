"""The best subsets by deviance: first models from a quadratic, then branch and bound."""

import itertools
from collections.abc import Sequence

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.kernels.factor import triangulate
from regreport.kernels.logit.branching import Nodes, descend, whole_tree
from regreport.kernels.search.rounds import best_subsets
from regreport.progress import parallel_map, quietly, track
from regreport.stats.likelihood.subset_fits import SubsetFits
from regreport.stats.model import Candidates

# Budgets are for each data set, roughly in processor cycles.
CRITERION_BUDGET = 2e10
EVERY_SIZE_BUDGET = 2e9
RESAMPLE_BUDGET = 1e8
QUADRATIC_BUDGET = 1e8
FIRST_SLICE, LONGEST_SLICE = 4e6, 1e8
PROVABLE_TERMS, PROVABLE_IN_RESAMPLES = 60, 20
"""With more terms than these, a search that does not end soon is unlikely to end at all."""
RUNNERS_UP = 5
BUNDLES = 8
"""A long search goes in rounds of so many bundles of nodes, however many threads there are."""
TIE = 1e-6
LABEL = "Searching subsets"


class BestSoFar:
    """The `keep` best models so far, in each of several contests.

    `offsets` is (contests, sizes). A model's score is its deviance plus the offset of its size,
    which is infinite in a contest that it cannot enter.
    """

    def __init__(self, offsets: Floats, sizes: Ints, keep: int) -> None:
        self.offsets, self.sizes, self.keep = offsets, sizes, keep
        self.members, self.loss = np.empty((0, len(sizes)), bool), np.empty(0)
        self._seen: set[bytes] = set()

    def unseen(self, members: Bools) -> Bools:
        fresh = {row.tobytes(): row for row in members if row.tobytes() not in self._seen}
        self._seen.update(fresh)
        return np.array(list(fresh.values()), bool).reshape(-1, len(self.sizes))

    def add(self, members: Bools, loss: Floats) -> None:
        members, loss = np.vstack([self.members, members]), np.append(self.loss, loss)
        scores = loss + self.offsets[:, members @ self.sizes]
        best = scores.argsort(axis=1, kind="stable")[:, : self.keep]
        leading = np.take_along_axis(scores, best, axis=1)
        kept = np.unique(best[np.isfinite(leading)])
        self.members, self.loss = members[kept], loss[kept]
        to_beat = leading[:, -1:] if len(loss) >= self.keep else np.inf
        with np.errstate(invalid="ignore"):
            limits = np.where(np.isfinite(self.offsets), to_beat - self.offsets, -np.inf)
        self.limits = limits.max(axis=0) - TIE
        """The deviance that a model of each size must be under, to be kept."""


def search(
    fits: SubsetFits, keep: int, penalties: Sequence[float], sizes: Ints, brief: bool
) -> Candidates:
    """The best by deviance plus each penalty times the size; with no penalties, of each size."""
    size = np.arange(sizes.sum() + 1)
    offsets = np.outer(penalties, size) if penalties else np.where(size[:, None] == size, 0, np.inf)
    budget = CRITERION_BUDGET if penalties else EVERY_SIZE_BUDGET
    if len(sizes) > PROVABLE_TERMS:
        budget /= 20
    if brief:
        budget = RESAMPLE_BUDGET if len(sizes) <= PROVABLE_IN_RESAMPLES else 0
    # The quadratic's ranking is rough, so without a proof its runners-up are fitted too.
    tried = keep + RUNNERS_UP * (not budget or (len(sizes) > PROVABLE_TERMS and bool(penalties)))
    first_models = _by_wald(fits, tried, penalties, sizes, QUADRATIC_BUDGET / (30 if brief else 1))

    def in_one(data_set: int) -> tuple[BestSoFar, bool]:
        incumbents = BestSoFar(offsets, sizes, keep)
        _admit(fits, data_set, incumbents, first_models[data_set])
        return incumbents, _branch(fits, data_set, incumbents, budget)

    found = list(parallel_map(LABEL, in_one, range(fits.count)))
    places = len(offsets) * keep
    members, loss = (
        np.zeros((fits.count, places, len(sizes)), bool),
        np.full((fits.count, places), np.inf),
    )
    for data_set, (own, _) in enumerate(found):
        members[data_set, : len(own.loss)], loss[data_set, : len(own.loss)] = own.members, own.loss
    return Candidates(members, loss, all(proven for _, proven in found))


def _by_wald(
    fits: SubsetFits, keep: int, penalties: Sequence[float], sizes: Ints, budget: float
) -> list[Bools]:
    """Each data set's best models if the deviance were quadratic, which is least squares."""
    first, widths = fits.first_free, fits.widths
    variances, axes = np.linalg.eigh(fits.full.swept[:, first:-1, first:])
    roots = axes.mT / np.sqrt(np.maximum(variances, 1e-12 * variances[:, -1:]))[:, :, None]
    roots = np.dstack([roots, roots @ fits.full.coefficients[:, first:, None]])
    roots = np.pad(roots, ((0, 0), (0, 1), (0, 0)))
    roots[:, -1, -1] = np.sqrt(fits.weight)
    lengths = np.linalg.norm(roots, axis=1, keepdims=True)
    triangles = np.ascontiguousarray(triangulate(roots / lengths))
    size = np.arange(widths.sum() + 1)
    scores: list[tuple[Floats, Floats] | None] = [
        (np.ones((fits.count, len(size))), penalty * size / lengths[:, :, -1] ** 2)
        for penalty in penalties
    ]
    by_columns = np.array_equal(sizes, widths)
    found = [
        best_subsets(
            triangles,
            widths,
            keep=keep,
            by="columns" if by_columns else "terms",
            score=score,
            budget=budget,
        )
        for score in scores or [None]
    ]
    return [
        np.vstack([own.members[data_set][np.isfinite(own.sse[data_set])] for own in found])
        for data_set in range(fits.count)
    ]


def _admit(fits: SubsetFits, data_set: int, incumbents: BestSoFar, members: Bools) -> None:
    if len(fresh := incumbents.unseen(members)):
        starts = np.tile(fits.full.coefficients[data_set], (len(fresh), 1))
        incumbents.add(fresh, fits.fit(fresh, data_set, starts).loss)


def _branch(fits: SubsetFits, data_set: int, incumbents: BestSoFar, budget: float) -> bool:
    """Improve the incumbents. Returns whether the search ended within its budget."""
    data = fits.data
    arrays = data.design, data.weights[data_set], data.totals[data_set]
    nodes = whole_tree(len(fits.widths), fits.full.coefficients[data_set])
    spent, allowance = 0.0, FIRST_SLICE

    def run(bundle: Nodes) -> tuple[Nodes, Bools, int]:
        most = int(allowance / fits.cost) + 1
        return descend(*arrays, fits.widths, incumbents.sizes, incumbents.limits, bundle, most)

    for _ in track(LABEL, itertools.count()):
        if not len(nodes.bounds) or spent >= budget:
            break
        count = min(BUNDLES if budget > RESAMPLE_BUDGET else 1, len(nodes.bounds))
        bundles = [Nodes(*(part[first::count] for part in nodes)) for first in range(count)]
        with quietly():
            left, found, fitted = zip(*parallel_map(LABEL, run, bundles), strict=True)
        nodes = Nodes(*map(np.concatenate, zip(*left, strict=True)))
        _admit(fits, data_set, incumbents, np.vstack(found))
        spent += (sum(fitted) + sum(map(len, found))) * fits.cost
        allowance = min(max(FIRST_SLICE, spent / BUNDLES / 2), LONGEST_SLICE)
    return not len(nodes.bounds)
