"""All the models with an intercept, or all those without, in the form that the kernels take."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from regreport.arrays import Bools, Floats, Ints
from regreport.errors import UndefinedError
from regreport.kernels.factor import triangulate
from regreport.stats.linear.criteria import Yardstick
from regreport.stats.problem import Problem, check_intercept, remembered, require_error

MOST_TERMS = 600


@dataclass(frozen=True)
class Family:
    """A stack of B data sets with the same terms: one analysis, or its resamples.

    The intercept and the forced terms, which together are the base model, are projected out.
    """

    triangles: Floats
    """(B, m + 1, m + 1), of the free terms' columns and the response, each of unit length."""
    widths: Ints
    """Of the free terms."""
    forced: Bools
    """Over all the terms."""
    base_parameters: int
    base_sse: Floats
    """(B, 1): the unit of the kernels' SSEs."""
    yardstick: Yardstick
    """Its arrays are (B, 1)."""

    @classmethod
    def of(cls, roots: Floats, widths: Ints, forced: Bools, n: float, intercept: bool) -> Self:
        """From (B, columns + 1, columns + 1) triangles, centred if there is an intercept."""
        forced_columns = np.append(np.repeat(forced, widths), False)
        base = int(forced_columns.sum())
        free = roots
        if base:
            order = np.argsort(~forced_columns, kind="stable")
            free = triangulate(roots[:, :, order])[:, base:, base:]
        lengths = np.linalg.norm(free, axis=1, keepdims=True)
        error_df = n - widths.sum() - intercept
        return cls(
            triangles=np.ascontiguousarray(free / np.where(lengths > 0, lengths, 1)),
            widths=widths[~forced],
            forced=forced,
            base_parameters=base + intercept,
            base_sse=lengths[:, :, -1] ** 2,
            yardstick=Yardstick(
                n=n,
                intercept=intercept,
                sst=np.sum(roots[:, :, -1] ** 2, axis=1, keepdims=True),
                variance=roots[:, -1:, -1] ** 2 / (error_df if error_df > 0 else np.nan),
            ),
        )

    def parameters(self, members: Bools) -> Ints:
        """k, for memberships of the free terms along the last axis."""
        return self.base_parameters + members @ self.widths

    def with_forced(self, members: Bools) -> Bools:
        """Memberships of the free terms as memberships of all the terms."""
        complete = np.ones((*members.shape[:-1], len(self.forced)), bool)
        complete[..., ~self.forced] = members
        return complete


@remembered
def family_of(problem: Problem, intercept: bool) -> Family:
    """The problem as a stack of one. It may have more columns than rows."""
    check_intercept(problem, problem.names, intercept)
    root = problem.factor.about(means=intercept)
    return Family.of(root[None], problem.widths, problem.forced, problem.n, intercept)


def require_tractable(problem: Problem) -> None:
    """An ordering or a best model costs the cube of the columns, and more terms need more."""
    terms, columns = len(problem.terms), len(problem.columns)
    if terms * columns**3 > MOST_TERMS**4:
        raise UndefinedError(
            f"Importance and subsets take up to {MOST_TERMS} terms, or fewer if they are wide, "
            f"and there are {terms:,} in {columns:,} columns.",
            "Name fewer predictors, or merge categories.",
        )


def comparable_family(problem: Problem, intercept: bool) -> Family:
    """The family, if its full model leaves an error by which the others can be judged."""
    require_error(problem, intercept)
    parameters = len(problem.columns) + intercept
    if problem.n <= parameters:
        raise UndefinedError(
            f"The rows are worth {problem.n:,.0f} independent cases, too few to compare models "
            f"with up to {parameters} parameters.",
            "Use fewer predictors.",
        )
    return family_of(problem, intercept)


def comparable_families(problem: Problem) -> list[Family]:
    """The one family that the spec asks for, or both."""
    require_tractable(problem)
    intercepts = (True, False) if problem.spec.intercept == "both" else (problem.intercept,)
    return [comparable_family(problem, intercept) for intercept in intercepts]
