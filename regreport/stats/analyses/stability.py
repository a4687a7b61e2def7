"""How much each method's choice depends on the sample, and how well that choice predicts."""

from functools import partial

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats
from regreport.errors import UndefinedError
from regreport.kernels.factor import triangulate
from regreport.kernels.search.rounds import RESAMPLE_BUDGET
from regreport.progress import parallel_map
from regreport.result import Result, result
from regreport.spec import METHODS
from regreport.stats.analyses.selection import Choices, choose_all
from regreport.stats.linear.space import comparable_families
from regreport.stats.problem import Problem, remembered
from regreport.stats.linear.refitting import (
    DISTINCT_SHARE,
    Batch,
    Resampler,
    require_affordable,
    resample_count,
    resampler_of,
)

FOLDS = 10
SUBSAMPLING, FOLDING = 2, 3
# Up to so many columns: the most subsamples by default, and the rounds of cross-validation.
EFFORT = ((20, 1000, 5), (30, 400, 2), (60, 200, 1), (np.inf, 50, 1))


@result
class Stability(Result):
    """A row per term and a column per method: the share of subsamples in which it is chosen."""

    table: pd.DataFrame
    errors: pd.DataFrame
    """By method, and for the "full" model: cv_rmse, its std_error, and the mean size."""
    problem: Problem
    resamples: int
    folds: int
    proven: bool
    """False if any search for a best subset was cut short."""


@remembered
def stability(problem: Problem) -> Stability:
    """Subsamples are drawn without replacement: repeated rows would let noise in too often."""
    count = resample_count(problem)
    comparable_families(problem)
    if DISTINCT_SHARE * problem.n < len(problem.columns) + 2:
        raise UndefinedError(
            f"The rows are worth {problem.n:,.0f} independent cases, too few to repeat "
            "the selection in subsamples."
        )
    size = len(problem.columns)
    most, rounds = next(effort for columns, *effort in EFFORT if size <= columns)
    if problem.spec.resamples == "auto":
        count = min(count, most)
    step = size * (2 * size**2 + 8.0 * problem.widths @ problem.widths)
    require_affordable(problem, (count + FOLDS) * len(problem.terms) * step)
    resampler = resampler_of(problem)
    batches = resampler.batches(count)
    chosen = list(parallel_map("Stability", partial(_on_subsamples, resampler), batches))
    frequencies = np.concatenate([part.members for part in chosen], axis=1).mean(axis=1)

    folds = min(FOLDS, resampler.units)
    each_round = [Batch(number, folds) for number in range(rounds)]
    validated = list(parallel_map("Cross-validating", partial(_on_folds, resampler), each_round))
    squares, weights, sizes = (np.array([part[at] for part in validated]) for at in range(3))
    rmse = np.sqrt((squares * weights[:, None]).sum(axis=(0, 2)) / weights.sum())
    errors = {
        "cv_rmse": rmse,
        "std_error": np.sqrt(squares.var(axis=2, ddof=1).mean(axis=0) / folds) / (2 * rmse),
        "size": sizes.mean(axis=(0, 2)),
    }
    return Stability(
        table=pd.DataFrame(frequencies.T, pd.Index(problem.names, name="term"), METHODS),
        errors=pd.DataFrame(errors, pd.Index([*METHODS, "full"], name="method")),
        problem=problem,
        resamples=count,
        folds=folds,
        proven=all(part.proven for part in chosen) and all(part[3] for part in validated),
    )


def _choose(resampler: Resampler, roots: Floats, share: float) -> Choices:
    spec = resampler.problem.spec
    families = [
        resampler.family(roots, share, whole.yardstick.intercept)
        for whole in comparable_families(resampler.problem)
    ]
    return choose_all(families, spec.alpha_enter, spec.alpha_stay, RESAMPLE_BUDGET)


def _on_subsamples(resampler: Resampler, batch: Batch) -> Choices:
    taken = round(DISTINCT_SHARE * resampler.units)
    keys = resampler.generator(SUBSAMPLING, batch).random((batch.size, resampler.units))
    counts = keys < np.partition(keys, taken, axis=1)[:, taken, None]
    return _choose(resampler, resampler.roots(counts, batch)[0], taken / resampler.units)


def _on_folds(resampler: Resampler, batch: Batch) -> tuple[Floats, Floats, Floats, bool]:
    """Mean squared errors by (methods, folds), the folds' weights, the models' sizes, and proof."""
    problem, folds = resampler.problem, batch.size
    fold_of = resampler.generator(FOLDING, batch).permutation(resampler.units) % folds
    held_out = fold_of == np.arange(folds)[:, None]
    roots, weights = resampler.roots(np.vstack([~held_out, held_out]), batch)
    training, testing = roots[:folds], roots[folds:]
    choices = _choose(resampler, training, 1 - 1 / folds)
    members = np.concatenate([choices.members, np.ones_like(choices.members[:1])])
    intercepts = np.vstack([choices.intercepts, np.full(folds, problem.intercept)])
    used = np.concatenate([intercepts[..., None], members.repeat(problem.widths, axis=2)], axis=2)
    squares = np.array([_test_error(training, testing, columns) for columns in used])
    return squares, weights[folds:], members.sum(axis=2), choices.proven


def _test_error(training: Floats, testing: Floats, used: Bools) -> Floats:
    """Each fold's mean squared error, from a fit of the `used` columns to its training rows."""
    kept = np.pad(used, ((0, 0), (0, 1)), constant_values=True)[:, None]
    # A column that is not used gets a row of its own, which holds its coefficient at 0.
    root = triangulate(np.concatenate([training * kept, np.eye(kept.shape[2]) * ~kept], axis=1))
    coefficients = np.linalg.solve(root[:, :-1, :-1], root[:, :-1, -1:])
    return np.sum((testing[:, :, -1:] - testing[:, :, :-1] @ coefficients) ** 2, axis=(1, 2))
