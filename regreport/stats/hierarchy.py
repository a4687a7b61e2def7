"""Hierarchy: a model holds an interaction only with both its parents.

`needs[i, j]` says whether term i needs term j. Any model's space and stepper can be wrapped.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from regreport.arrays import Bools, Floats, Ints
from regreport.errors import SpecError, UndefinedError
from regreport.progress import checkpoint
from regreport.spec import Criterion
from regreport.stats.model import Candidates, Gains, ModelSpace, SampledGains, SearchPlan, Stepper

EXACT_BY_DEFAULT, MOST_EXACT_TERMS = 20, 24
MOST_BRANCHES, MOST_BRIEF_BRANCHES = 2**13 + 1, 2**6 + 1
FEW_CRITERIA = 2
GIBBS_SWEEPS = 30
FEWEST_BLOCKS = 16
MOST_SAMPLING_COST = 1e10
"""In orders times the cube of the columns."""
_NOT_DEFINED = (
    "{} would count models that hold an interaction without its parents, so the figures would "
    "depend on an arbitrary zero or reference level."
)


def within_hierarchy(space: ModelSpace, needs: Bools) -> ModelSpace:
    """`needs` is over all the terms. The space itself, if no free term needs another."""
    free = needs[np.ix_(~space.forced, ~space.forced)]
    return HierarchicalSpace(space, free) if free.any() else space


def stepper_within(space: ModelSpace, stepper: Stepper) -> Stepper:
    """The stepper, held to any hierarchy that the space has."""
    if isinstance(space, HierarchicalSpace):
        return HierarchicalStepper(stepper, space.needs)
    return stepper


def random_orderings(needs: Bools, count: int, seed: int | list[int]) -> Ints:
    """(count, terms), drawn evenly from the orders in which each term follows those it needs.

    Each term gets a time of entry from 0 to 1. Gibbs sampling alternates between the interactions'
    times, given their parents', and the parents' times, given their interactions'.
    """
    random = np.random.default_rng(seed)
    strata = random.permuted(np.tile(np.arange(count), (len(needs), 1)), axis=1)
    times = (strata + random.random(strata.shape)) / count
    for _ in range(GIBBS_SWEEPS):
        for child in np.flatnonzero(needs.any(axis=1)):
            earliest = times[needs[child]].max(axis=0)
            times[child] = earliest + (1 - earliest) * random.random(count)
        for parent in np.flatnonzero(needs.any(axis=0)):
            times[parent] = times[needs[:, parent]].min(axis=0) * random.random(count)
    return np.ascontiguousarray(times.argsort(axis=0).T)


class HierarchicalStepper(Stepper):
    """An interaction cannot enter before its parents, nor a parent leave before it."""

    def __init__(self, stepper: Stepper, needs: Bools) -> None:
        self._stepper, self._needs = stepper, needs

    def tests(self, members: Bools, data_sets: Ints) -> tuple[Floats, Floats]:
        f, df = self._stepper.tests(members, data_sets)
        barred = (~members @ self._needs.T) | (members @ self._needs)
        return np.where(barred, np.nan, f), df

    def loss_after(self, places: Ints, terms: Ints, entered: Bools) -> Floats:
        return self._stepper.loss_after(places, terms, entered)


class HierarchicalSpace(ModelSpace):
    """Those of another space's subsets, and orders of entry, that keep the hierarchy."""

    def __init__(self, space: ModelSpace, needs: Bools) -> None:
        self.unrestricted, self.needs = space, needs
        self.n, self.intercept, self.criteria = space.n, space.intercept, space.criteria
        self.forced, self.widths = space.forced, space.widths
        self.base_parameters = space.base_parameters
        # A search is repeated in a few branches for each interaction.
        self.fit_cost = space.fit_cost * (1 + 2 * np.count_nonzero(needs.any(axis=1)))
        self.base_loss, self.null_loss = space.base_loss, space.null_loss

    def statistics(self, loss: ArrayLike, k: ArrayLike) -> dict[str, Floats]:
        return self.unrestricted.statistics(loss, k)

    def rank_key(self, criterion: Criterion, loss: ArrayLike, k: ArrayLike) -> Floats:
        return self.unrestricted.rank_key(criterion, loss, k)

    def bits(self, loss: Floats) -> Floats:
        return self.unrestricted.bits(loss)

    def chance_bits(self) -> Floats:
        return self.unrestricted.chance_bits()

    def search_plan(self, criterion: Criterion | None) -> SearchPlan:
        return self.unrestricted.search_plan(criterion)

    def given(self, entered: Bools, free: Bools) -> ModelSpace:
        kept = entered | free
        return within_hierarchy(self.unrestricted.given(entered, free), self.needs[kept][:, kept])

    def stepper(self) -> Stepper:
        return HierarchicalStepper(self.unrestricted.stepper(), self.needs)

    def all_losses(self) -> Floats:
        """Infinite for a subset that breaks the hierarchy."""
        return np.where(self._allowed, self.unrestricted.all_losses(), np.inf)

    def search(
        self, keep: int, criterion: Criterion | None, *, by_terms: bool, brief: bool
    ) -> Candidates:
        def find(part: ModelSpace, hurried: bool) -> Candidates:
            return part.search(keep, criterion, by_terms=by_terms, brief=hurried)

        return self._branch(find, [_Best(self, keep, criterion, by_terms)], brief)

    def contenders(self, *, brief: bool) -> Candidates:
        """A few criteria's winners are far quicker to find than the best of each width."""
        if len(self.criteria) > FEW_CRITERIA:
            return super().contenders(brief=brief)
        contests = [_Best(self, 1, criterion, False) for criterion in self.criteria]
        return self._branch(lambda part, hurried: part.contenders(brief=hurried), contests, brief)

    def _branch(
        self, find: Callable[[ModelSpace, bool], Candidates], contests: list["_Best"], brief: bool
    ) -> Candidates:
        """Branch and bound, where the bound is a search that ignores the hierarchy.

        If an interaction without its parents could beat the best models so far, the search is
        split in two: without that interaction, and with it and its parents.
        """
        nothing = np.zeros(len(self.needs), bool)
        children, parents = self.needs @ ~nothing, ~nothing @ self.needs
        # The last two need no split, and give good models even if the search is cut short.
        branches = [(nothing, ~nothing), (parents, ~parents), (nothing, ~children)]
        proven, left = True, MOST_BRIEF_BRANCHES if brief else MOST_BRANCHES
        while branches and left:
            checkpoint()
            entered, free = branches.pop()
            found = find(self.unrestricted.given(entered, free), brief or not proven)
            proven &= found.proven
            left = min(left - 1, left if proven else MOST_BRIEF_BRANCHES)
            members = np.tile(entered, (*found.loss.shape, 1))
            members[..., free] = found.members
            orphans = np.sum([best.offer(members, found.loss) for best in contests], axis=0)
            if orphans.any():
                child = np.arange(len(free)) == orphans.argmax()
                family = child | self.needs[orphans.argmax()]
                branches += [(entered, free & ~child), (entered | family, free & ~family)]
        members = np.hstack([best.members for best in contests])
        loss = np.hstack([best.loss for best in contests])
        return Candidates(members, loss, proven and not branches)

    def gains(self, orderings: Ints | None = None, *, by_size: bool = False) -> Gains:
        """The exact average is of the first data set alone."""
        if by_size:
            reason = _NOT_DEFINED.format("Conditional dominance")
            raise UndefinedError(reason, "Use importance().")
        if orderings is not None:
            return self.unrestricted.gains(orderings)
        if len(self.widths) > MOST_EXACT_TERMS:
            raise SpecError(
                f"With interactions, exact importance stops at {MOST_EXACT_TERMS} terms, and there "
                f"are {len(self.widths)}. Leave out exact=True to sample the orderings."
            )
        losses = self.unrestricted.all_losses()
        bits, means = self.bits(losses), np.empty((3, 1, len(self.widths)))
        for term in range(len(self.widths)):
            checkpoint()
            gained, chances = np.maximum(_rise(bits, term), 0), self._chances(term)
            drop = np.maximum(-_rise(losses, term), 0) / self.base_loss[0, 0]
            kruskal = -np.expm1(-np.log(2) * gained)
            means[:, 0, term] = chances @ kruskal, chances @ gained, chances @ drop
        return Gains(*means)

    def sampled_gains(self, error: float, seed: int) -> SampledGains:
        """Independent blocks of orders, whose spread gives Student's interval."""
        if quicker := self.unrestricted.sampled_gains_within(self.needs, error, seed):
            return quicker
        # What the model takes without hierarchy shows how many orders it can afford.
        usual = self.unrestricted.sampled_gains(error, seed).orderings
        size = max(usual // FEWEST_BLOCKS, 16)
        affordable = MOST_SAMPLING_COST / float(self.widths.sum()) ** 3 / size
        most, blocks = np.clip(affordable, FEWEST_BLOCKS, 32 * FEWEST_BLOCKS), list[Floats]()
        while True:
            for _ in range(FEWEST_BLOCKS):
                own = self.gains(random_orderings(self.needs, size, [seed, len(blocks)]))
                blocks.append(np.array([own.kruskal, own.bits, own.lmg]))
            count, means = len(blocks), np.mean(blocks, axis=0)
            errors = special.stdtrit(count - 1, 0.975) * np.std(blocks, 0, ddof=1) / np.sqrt(count)
            if count >= most or (errors[1:] <= error * means[1:].sum(2, keepdims=True)).all():
                return SampledGains(Gains(*means), Gains(*errors), count * size)

    def exact_is_cheap(self, terms: int) -> bool:
        return len(self.widths) <= EXACT_BY_DEFAULT and self.unrestricted.exact_is_cheap(terms)

    def other_gains(self) -> dict[str, Floats]:
        raise UndefinedError(_NOT_DEFINED.format("These measures"), "Use importance().")

    @cached_property
    def mean_chance_bits(self) -> Floats:
        """What each term's columns would earn if they were noise, averaged over the orders."""
        earned, widths = self.chance_bits(), self.widths
        if len(widths) > EXACT_BY_DEFAULT:  # it hardly depends on the order, so a sample will do
            orders = random_orderings(self.needs, 1000, 0)
            rises = np.diff(earned[widths[orders].cumsum(axis=1)], prepend=earned[0])
            return np.take_along_axis(rises, orders.argsort(axis=1), axis=1).mean(axis=0)
        columns = np.zeros(1, np.int64)
        for width in widths:
            columns = np.append(columns, columns + width)
        by_subset = earned[columns]
        return np.array([self._chances(t) @ _rise(by_subset, t) for t in range(len(widths))])

    @cached_property
    def _allowed(self) -> Bools:
        """By subset, as in `all_losses`."""
        subsets = np.arange(2 ** len(self.widths))
        allowed = np.ones(len(subsets), bool)
        for child, parent in np.argwhere(self.needs):
            allowed &= (subsets >> child & 1) <= (subsets >> parent & 1)
        return allowed

    @cached_property
    def _paths(self) -> tuple[Floats, Floats]:
        """By subset, the number of orders that lead to it, and that lead on from it."""
        # Taking complements reverses the array, and turns leading on into leading to.
        return _orders_to(self._allowed), _orders_to(self._allowed[::-1])[::-1]

    def _chances(self, term: int) -> Floats:
        """For each subset without the term, the share of the orders in which it enters next."""
        to, onward = (paths.reshape(-1, 2, 2**term) for paths in self._paths)
        return (to[:, 0] * onward[:, 1]).ravel() / self._paths[0][-1]


def _rise(by_subset: Floats, term: int) -> Floats:
    """For each subset without the term, the change when it enters."""
    pairs = by_subset.reshape(-1, 2, 2**term)
    return (pairs[:, 1] - pairs[:, 0]).ravel()


def _orders_to(allowed: Bools) -> Floats:
    """The number of ways to build each subset, a term at a time, through allowed subsets."""
    sizes, counts = np.bitwise_count(np.arange(len(allowed))), np.zeros(len(allowed))
    counts[0], terms = 1, int(sizes[-1])
    for size in range(1, terms + 1):
        subsets = np.flatnonzero((sizes == size) & allowed)
        # Flipping an absent term gives a larger subset, whose count is still 0.
        counts[subsets] = sum(counts[subsets ^ 1 << term] for term in range(terms))
    return counts


class _Best:
    """The best models so far in each data set: `keep` by a criterion, or else of each size."""

    def __init__(
        self, space: HierarchicalSpace, keep: int, criterion: Criterion | None, by_terms: bool
    ) -> None:
        sizes = np.ones_like(space.widths) if by_terms else space.widths
        self._space, self._keep, self._criterion = space, keep, criterion
        self._sizes = sizes * (criterion is None)
        shape = len(space.base_loss), (self._sizes.sum() + 1) * keep
        self.members, self.loss = np.zeros((*shape, len(sizes)), bool), np.full(shape, np.inf)

    def offer(self, members: Bools, loss: Floats) -> Ints:
        """Take the hierarchical models. Count, by term, the orphans in others that would place."""
        orphans = members & (~members @ self._space.needs.T)
        self._merge(members, np.where(orphans.any(axis=2), np.inf, loss))
        to_beat = self._keys(self.members, self.loss)[:, self._keep - 1 :: self._keep]
        placing = self._keys(members, loss) < np.take_along_axis(to_beat, members @ self._sizes, 1)
        return orphans[placing].sum(axis=0)

    def _keys(self, members: Bools, loss: Floats) -> Floats:
        if self._criterion is None:
            return loss
        keys = self._space.rank_key(self._criterion, loss, self._space.parameters(members))
        return np.where(np.isfinite(loss), keys, np.inf)

    def _merge(self, members: Bools, loss: Floats) -> None:
        members, loss = np.hstack([self.members, members]), np.hstack([self.loss, loss])
        filled = np.isfinite(loss)
        sets, keys = np.nonzero(filled)[0], self._keys(members, loss)[filled]
        members, loss = members[filled], loss[filled]
        # A branch finds again some of the models that were found before it was split.
        identities = np.c_[sets[:, None].view(np.uint8), np.packbits(members, axis=1)]
        first = np.unique(identities.view(f"V{identities.shape[1]}"), return_index=True)[1]
        starts = sets * self.loss.shape[1] + members @ self._sizes * self._keep
        order = first[np.lexsort((keys[first], starts[first]))]
        ranks = np.arange(len(order)) - np.searchsorted(starts[order], starts[order])
        order, places = order[ranks < self._keep], (starts[order] + ranks)[ranks < self._keep]
        self.members.reshape(-1, members.shape[1])[places] = members[order]
        self.loss.reshape(-1)[places] = loss[order]
