"""How much each method's choice depends on the sample, and how well that choice predicts."""

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.errors import UndefinedError
from regreport.progress import parallel_map
from regreport.result import copied, result
from regreport.stats.analyses.limits import (
    comparable_spaces,
    require_affordable,
    resample_count,
    resampler_of,
)
from regreport.stats.analyses.selection import Selections, choose_all
from regreport.stats.hierarchy import within_hierarchy
from regreport.stats.inference.resampling import SUBSAMPLE_SHARE, Batch
from regreport.stats.model import Resamples
from regreport.stats.problem import Problem, ProblemResult, remembered

FOLDS = 10
# Up to so many columns: the most subsamples by default, and the rounds of cross-validation.
EFFORT = ((20, 1000, 5), (30, 400, 2), (60, 200, 1), (np.inf, 50, 1))
# A model that is refitted to the rows gets fewer subsamples, which aim at so many cycles.
FITS_PER_TERM, MOST_REFITTED, USUAL_REFITTING = 6, 200, 2.5e9


@result
class Stability(ProblemResult):
    """A row per term and a column per method: the share of subsamples in which it is chosen."""

    errors: pd.DataFrame = copied()
    """By method, and for the "full" model: cv_rmse, its std_error, and the mean size."""
    resamples: int
    folds: int
    proven: bool
    """False if any search for a best subset was cut short."""

    @property
    def behind(self) -> list[str]:
        """The methods whose error is more than one standard error above the lowest."""
        rmse = self.errors["cv_rmse"]
        return rmse.index[rmse > rmse.min() + self.errors.at[rmse.idxmin(), "std_error"]].tolist()


@remembered
def stability(problem: Problem) -> Stability:
    """Subsamples are drawn without replacement: repeated rows would let noise in too often."""
    count = resample_count(problem)
    spaces = comparable_spaces(problem)
    if SUBSAMPLE_SHARE * problem.n < len(problem.columns) + 2:
        raise UndefinedError(
            f"The rows are worth {problem.n:,.0f} independent cases, too few to repeat "
            "the selection in subsamples."
        )
    size = len(problem.columns)
    most, rounds = next(effort for columns, *effort in EFFORT if size <= columns)
    if refits := FITS_PER_TERM * len(problem.terms) * spaces[0].fit_cost:
        most = min(most, int(np.clip(USUAL_REFITTING / refits // 50 * 50, 50, MOST_REFITTED)))
        rounds = min(rounds, max(most // 100, 1))
    if problem.spec.resamples == "auto":
        count = min(count, most)
    step = size * (2 * size**2 + 8.0 * problem.widths @ problem.widths)
    require_affordable(problem, (count + FOLDS) * (len(problem.terms) * step + 10 * refits))
    resampler, refit, spec = resampler_of(problem), problem.model.refitter(), problem.spec

    def choose(resamples: Resamples, share: float, first: int | None = None) -> Selections:
        own = [resamples.space(share, space.intercept, first) for space in spaces]
        own = [within_hierarchy(space, problem.needs) for space in own]
        return choose_all(own, spec.alpha_enter, spec.alpha_stay)

    def on_subsamples(batch: Batch) -> Selections:
        counts, share = resampler.subsamples(batch)
        return choose(refit(counts, resampler.imputation(batch)), share)

    def on_folds(batch: Batch) -> tuple[Floats, Floats, Floats, bool]:
        """Mean squared errors by (methods, folds), folds' weights, sizes, and whether proven."""
        resamples = refit(resampler.folds(batch), resampler.imputation(batch))
        members, intercepts, proven = choose(resamples, 1 - 1 / batch.size, batch.size)
        members = np.concatenate([members, np.ones_like(members[:1])])  # add the full model
        intercepts = np.vstack([intercepts, np.full(batch.size, problem.intercept)])
        used = np.dstack([intercepts, members.repeat(problem.widths, axis=2)])
        squares = np.array([resamples.held_out_error(columns) for columns in used])
        return squares, resamples.weights[batch.size :], members.sum(axis=2), proven

    chosen = list(parallel_map("Stability", on_subsamples, resampler.batches(count)))
    frequencies = np.concatenate([part.members for part in chosen], axis=1).mean(axis=1)

    folds = min(FOLDS, resampler.units)
    each_round = [Batch(number, folds) for number in range(rounds)]
    validated = list(parallel_map("Cross-validating", on_folds, each_round))
    squares, weights, sizes = (np.array([part[at] for part in validated]) for at in range(3))
    rmse = np.sqrt((squares * weights[:, None]).sum(axis=(0, 2)) / weights.sum())
    errors = {
        "cv_rmse": rmse,
        "std_error": np.sqrt(squares.var(axis=2, ddof=1).mean(axis=0) / folds) / (2 * rmse),
        "size": sizes.mean(axis=(0, 2)),
    }
    return Stability(
        table=pd.DataFrame(frequencies.T, pd.Index(problem.names, name="term"), problem.methods),
        errors=pd.DataFrame(errors, pd.Index([*problem.methods, "full"], name="method")),
        problem=problem,
        resamples=count,
        folds=folds,
        proven=all(part.proven for part in chosen) and all(part[3] for part in validated),
    )
