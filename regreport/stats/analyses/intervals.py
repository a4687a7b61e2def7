"""Bootstrap intervals for importance, and which terms can be told apart."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats, Ints
from regreport.errors import SpecError
from regreport.kernels.gains.orderings import Gains, exact_gains, ordered_gains, spread_orderings
from regreport.progress import parallel_map
from regreport.result import result
from regreport.spec import MEASURES, Measure
from regreport.stats.inference.distributions import CONFIDENCE, t_critical
from regreport.stats.problem import Problem, remembered
from regreport.stats.linear.refitting import Batch, Resampler, resample_count, resampler_of
from regreport.stats.analyses.importance import (
    Importance,
    importance,
    is_quick,
    measures,
    ranks,
    sharing_family,
)

EXACT_IN_RESAMPLES = 12
ORDERINGS_IN_RESAMPLES = 32
TAILS = ((1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2)
BOOTSTRAP = 1


@result
class Intervals(Importance):
    """Importance with 95% limits (`_low`, `_high`), each term's range of ranks, and its tier."""

    resamples: int
    draws: Mapping[str, Floats]
    """Each measure in each resample, (resamples, terms); read-only."""

    def differences(self, measure: Measure | None = None) -> pd.DataFrame:
        """A row per pair: how far the first's share is ahead, and whether the limits exclude 0."""
        shares, draws = self._shares(measure)
        order = ranks(-shares).argsort()
        first, second = (order[side] for side in np.triu_indices(len(order), 1))
        low, high = np.quantile(draws[:, first] - draws[:, second], TAILS, axis=0)
        names = self.table.index
        columns = {
            "first": names[first],
            "second": names[second],
            "difference": shares[first] - shares[second],
            "low": low,
            "high": high,
            "distinct": low > 0,
        }
        return pd.DataFrame(columns)

    def ranking(self, measure: Measure | None = None) -> pd.DataFrame:
        """By term: rank, rank_low, rank_high and tier.

        No two terms of one tier can be told apart. A term may still be level with one in the next
        tier: only `rank_high` and `leaders` support a claim that it is ahead.
        """
        columns = _ranking(*self._shares(measure), self.table["theil_bits"].to_numpy())
        return pd.DataFrame(columns, self.table.index)

    def leaders(self, measure: Measure | None = None) -> tuple[str, ...]:
        """The fewest top terms that are each reliably ahead of all the rest; else every term."""
        shares, draws = self._shares(measure)
        order = ranks(-shares).argsort()
        ahead = _ahead(draws)[np.ix_(order, order)]
        count = next(top for top in range(1, len(order) + 1) if ahead[:top, top:].all())
        return tuple(self.table.index[order[:count]])

    def _shares(self, measure: Measure | None) -> tuple[Floats, Floats]:
        if measure not in (None, *MEASURES):
            raise SpecError(f"There is no measure {measure!r}. Choose from {', '.join(MEASURES)}.")
        column = f"{measure or self.measure}_share"
        return self.table[column].to_numpy(), self.draws[column]


@remembered
def intervals(
    problem: Problem, order: tuple[str, ...] | None, exact: bool | None, sharing: int = 1
) -> Intervals:
    """Percentile limits, after the resamples are centred on the estimate.

    Every resample earns chance gains on top of those in the data. Left in, they would lift a weak
    or wide term's interval clear of the truth, and even of its own estimate.
    """
    point, family = importance(problem, order, exact), sharing_family(problem)
    count, resampler = resample_count(problem, sharing=sharing), resampler_of(problem)
    table = point.table
    ordering = None if order is None else table.index.get_indexer(order)
    orderings = None if ordering is None else ordering[None]
    if ordering is None and not is_quick(family.widths, EXACT_IN_RESAMPLES):
        # The same few orders in every resample: the centring removes what they are off by.
        orderings = spread_orderings(len(table), ORDERINGS_IN_RESAMPLES, problem.spec.seed)
    work = partial(_resampled_gains, resampler, orderings)
    drawn = np.concatenate(list(parallel_map("Resampling", work, resampler.batches(count))), axis=1)
    estimates = table[["kruskal", "theil_bits", "lmg"]].to_numpy().T[:, None]
    deviations = (drawn - drawn.mean(axis=1, keepdims=True)) * _small_sample_widening(problem)
    kruskal, bits, lmg = np.maximum(estimates + deviations, 0)
    lmg = np.minimum(lmg, 1) * family.yardstick.sst / family.base_sse
    draws = measures(family, Gains(np.minimum(kruskal, 1), bits, lmg), ordering)

    limits = {}
    for name, values in draws.items():
        values.flags.writeable = False
        limits[f"{name}_low"], limits[f"{name}_high"] = np.quantile(values, TAILS, axis=0)
    leading = f"{point.measure}_share"
    ranking = _ranking(table[leading].to_numpy(), draws[leading], table["theil_bits"].to_numpy())
    del ranking["rank"]
    return Intervals(
        table=pd.concat([table, pd.DataFrame(limits | ranking, table.index)], axis=1),
        problem=problem,
        order=order,
        orderings=point.orderings,
        resamples=count,
        draws=draws,
    )


def _small_sample_widening(problem: Problem) -> float:
    """The bootstrap divides by n and not by the degrees of freedom, and has z in place of t."""
    cases, units = problem.tally.cases, problem.tally.clusters or problem.tally.cases
    variance = max(cases / (cases - len(problem.columns) - 1), units / (units - 1))
    return float(np.sqrt(variance) * t_critical(units - 1) / t_critical(np.inf))


def _resampled_gains(resampler: Resampler, orderings: Ints | None, batch: Batch) -> Floats:
    """Kruskal's weights, bits and LMG, by (3, resamples, terms)."""
    units = resampler.units
    picks = resampler.generator(BOOTSTRAP, batch).integers(units, size=(batch.size, units))
    picks += units * np.arange(batch.size)[:, None]
    counts = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
    family = resampler.family(resampler.roots(counts, batch)[0], 1.0, True)
    if orderings is None:
        gains = exact_gains(family.triangles, family.widths)
    else:
        gains = ordered_gains(family.triangles, family.widths, orderings)
    return np.array([gains.kruskal, gains.bits, gains.lmg * family.base_sse / family.yardstick.sst])


def _ahead(draws: Floats) -> Bools:
    """[i, j]: whether the limits of i's share less j's are above 0."""
    by_term = np.ascontiguousarray(draws.T)
    return np.array([np.quantile(own - by_term, TAILS[0], axis=1) > 0 for own in by_term])


def _ranking(shares: Floats, draws: Floats, tie_break: Floats) -> dict[str, Ints]:
    rank = ranks(-shares, -tie_break)
    ahead = _ahead(draws) & (rank[:, None] < rank)
    tiers, tier = np.zeros(len(rank), np.int64), 1
    for term in rank.argsort():
        tier += ahead[tiers == tier, term].any()
        tiers[term] = tier
    return {
        "rank": rank,
        "rank_low": 1 + ahead.sum(axis=0),
        "rank_high": len(rank) - ahead.sum(axis=1),
        "tier": tiers,
    }
