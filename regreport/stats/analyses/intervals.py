"""Bootstrap intervals for importance, and which terms can be told apart."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats, Ints
from regreport.errors import SpecError
from regreport.kernels.gains.orderings import spread_orderings
from regreport.progress import parallel_map
from regreport.result import copied, result
from regreport.spec import MEASURES, Measure
from regreport.stats.analyses.importance import (
    Importance,
    importance,
    importance_space,
    measures,
    ranks,
)
from regreport.stats.analyses.limits import resample_count, resampler_of
from regreport.stats.hierarchy import HierarchicalSpace, random_orderings
from regreport.stats.inference.resampling import Batch
from regreport.stats.model import Gains
from regreport.stats.problem import Problem, remembered

EXACT_IN_RESAMPLES = 12
ORDERINGS_IN_RESAMPLES = 32


@result
class Intervals(Importance):
    """Importance with confidence limits (`_low`, `_high`), ranges of ranks, and tiers."""

    resamples: int
    draws: Mapping[str, Floats] = copied()
    """Each measure in each resample, (resamples, terms); read-only."""

    def differences(self, measure: Measure | None = None) -> pd.DataFrame:
        """A row per pair: first, second, difference, its limits, and `distinct` if they exclude 0.

        `measure` is the share to compare: "theil", "theil_adjusted", "lmg" or, by default,
        `.measure`.
        """
        shares, draws = self._shares(measure)
        order = ranks(-shares).argsort()
        first, second = (order[side] for side in np.triu_indices(len(order), 1))
        gaps = draws[:, first] - draws[:, second]
        low, high = np.quantile(gaps, self.problem.confidence.tails, axis=0)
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
        """A row per term: rank, rank_low, rank_high and tier. `measure` is as for `differences`.

        No two terms of one tier can be told apart. A term may still be level with one in the next
        tier: only `rank_high` and `leaders` support a claim that it is ahead.
        """
        tie_break = self.table["theil_bits"].to_numpy()
        columns = _ranking(self.problem, *self._shares(measure), tie_break)
        return pd.DataFrame(columns, self.table.index)

    def leaders(self, measure: Measure | None = None) -> tuple[str, ...]:
        """The fewest top terms that are each reliably ahead of all the rest; else every term.

        `measure` is as for `differences`.
        """
        shares, draws = self._shares(measure)
        order = ranks(-shares).argsort()
        ahead = _ahead(self.problem, draws)[np.ix_(order, order)]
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
    or wide term's interval clear of the truth, and even of its own estimate. `sharing`
    is the number of problems, such as segments, that share one budget of resamples.
    """
    point, space = importance(problem, order, exact), importance_space(problem)
    count, resampler = resample_count(problem, sharing=sharing), resampler_of(problem)
    table = point.table
    ordering = None if order is None else table.index.get_indexer(order)
    orderings = None if ordering is None else ordering[None]
    if ordering is None and isinstance(space, HierarchicalSpace):
        orderings = random_orderings(space.needs, 2 * ORDERINGS_IN_RESAMPLES, problem.spec.seed)
    elif ordering is None and not space.exact_is_cheap(EXACT_IN_RESAMPLES):
        # The same few orders in every resample: centring removes their bias.
        orderings = spread_orderings(len(table), ORDERINGS_IN_RESAMPLES, problem.spec.seed)
    gains_of = problem.model.resampled_gains(orderings)

    def work(batch: Batch) -> Floats:
        return gains_of(resampler.bootstrap(batch), resampler.imputation(batch))

    drawn = np.concatenate(list(parallel_map("Resampling", work, resampler.batches(count))), axis=1)
    estimates = table[["kruskal", "theil_bits", "lmg"]].to_numpy().T[:, None]
    deviations = (drawn - drawn.mean(axis=1, keepdims=True)) * _small_sample_widening(problem)
    kruskal, bits, lmg = np.maximum(estimates + deviations, 0)
    lmg = np.minimum(lmg, 1) * space.null_loss / space.base_loss
    draws = measures(space, Gains(np.minimum(kruskal, 1), bits, lmg), ordering)

    limits, tails = {}, problem.confidence.tails
    for name, values in draws.items():
        values.flags.writeable = False
        limits[f"{name}_low"], limits[f"{name}_high"] = np.quantile(values, tails, axis=0)
    leading = f"{point.measure}_share"
    shares, tie_break = table[leading].to_numpy(), table["theil_bits"].to_numpy()
    ranking = _ranking(problem, shares, draws[leading], tie_break)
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
    cases, units = problem.sampling.cases, problem.sampling.units
    t_critical = problem.confidence.t_critical
    variance = max(cases / (cases - len(problem.columns) - 1), units / (units - 1))
    return float(np.sqrt(variance) * t_critical(problem.sampling.df) / t_critical(np.inf))


def _ahead(problem: Problem, draws: Floats) -> Bools:
    """[i, j]: whether the limits of i's share less j's are above 0."""
    by_term, lower = np.ascontiguousarray(draws.T), problem.confidence.tails[0]
    # Counting the draws at or below 0 settles all but the pairs whose limit lies between two draws.
    behind = np.array([(own <= by_term).sum(axis=1) for own in by_term])
    place = int(lower * (len(draws) - 1))
    ahead, (first, second) = behind <= place, np.nonzero(behind == place + 1)
    ahead[first, second] = np.quantile(by_term[first] - by_term[second], lower, axis=1) > 0
    defined = ~np.isnan(by_term.sum(axis=1))
    return ahead & defined & defined[:, None]


def _ranking(problem: Problem, shares: Floats, draws: Floats, tie_break: Floats) -> dict[str, Ints]:
    rank = ranks(-shares, -tie_break)
    ahead = _ahead(problem, draws) & (rank[:, None] < rank)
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
