"""From a correlation matrix to a `Problem`."""

from functools import partial

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.data.dataset import Dataset
from regreport.data.names import fold, resolve
from regreport.data.terms import Variable, terms_of
from regreport.errors import DataError, SpecError, UndefinedError
from regreport.kernels.blas import one_blas_thread
from regreport.kernels.factor import Factor, triangulate
from regreport.spec import Spec
from regreport.stats.inference.sampling import SamplingDesign
from regreport.stats.linear.least_squares import LinearModel
from regreport.stats.prepare.redundancy import screen
from regreport.stats.problem import Problem

NEED_ROWS = [
    "intercept",
    "categorical",
    "numeric",
    "missing_codes",
    "recode",
    "reverse",
    "where",
    "by",
    "wave",
    "weights",
    "cluster",
    "strata",
    "reference",
    "missing",
    "transform",
    "interactions",
    "errors",
]


@one_blas_thread
def from_matrix(dataset: Dataset, spec: Spec, n: int) -> Problem:
    """Every variable has mean 0 and variance 1, so estimates are standardised."""
    if given := [name for name in NEED_ROWS if name in spec.options()]:
        raise SpecError(f"The option {given[0]!r} needs rows, and a correlation matrix has none.")
    if spec.family in ("logistic", "ordinal"):
        raise UndefinedError(
            f"A correlation matrix has no rows, so it gives no {spec.family} model."
        )
    matrix = _square(dataset)
    spec = resolve(dataset, spec)
    predictors = spec.predictors or [name for name in matrix if name != spec.response]
    variables = {
        name: Variable(name, spec.labels.get(name, name)) for name in (*predictors, spec.response)
    }
    if absent := [name for name in variables if name not in matrix]:
        raise DataError(f"The correlation matrix has no row for {absent[0]!r}.")
    terms = terms_of((variables[name] for name in predictors), spec)
    names = [*(name for term in terms for name in term.columns), spec.response]
    root = _root(matrix.loc[names, names].to_numpy()) * np.sqrt(n - 1)
    factor = Factor(root, np.zeros(len(names)), n)
    screened = screen(
        factor,
        terms,
        variables[spec.response],
        cases=n,
        intercept=True,
        forced=spec.include,
        set_aside={},
    )
    factor = factor.take(screened.kept)
    return Problem(
        spec=spec,
        response=variables[spec.response],
        terms=screened.terms,
        set_aside=screened.set_aside,
        sampling=SamplingDesign(rows=n, cases=n, kish=n),
        source=None,
        make_model=partial(LinearModel, [factor], factor),
    )


def _square(dataset: Dataset) -> pd.DataFrame:
    """Rows are named by the index or a first column, or else follow the columns."""
    frame = pd.concat(dataset.map("Reading", list(dataset.columns), pd.DataFrame))
    if frame.shape[1] == len(frame) + 1:
        frame = frame.set_index(frame.columns[0])
    if frame.shape[1] != len(frame):
        raise DataError(
            f"A correlation matrix is square, and this has {len(frame)} rows and "
            f"{frame.shape[1]} columns. For rows of data, leave out the number of cases."
        )
    rows, columns = ([fold(str(name)) for name in axis] for axis in frame.axes)
    if sorted(rows) == sorted(columns):
        frame = frame.iloc[[rows.index(name) for name in columns]]
    if text := [name for name in frame if not pd.api.types.is_numeric_dtype(frame[name])]:
        raise DataError(f"The correlation matrix has text in {text[0]!r}. Keep only the numbers.")
    values = frame.to_numpy(float, na_value=np.nan)
    values = np.where(np.isnan(values), values.T, values)  # one triangle is enough
    for wrong, fault in (
        (~np.isfinite(values), "is missing"),
        (np.abs(values - values.T) > 1e-8, "differs above and below the diagonal"),
        (np.diag(np.abs(values.diagonal() - 1) > 1e-8), "is not 1"),
        (np.abs(values) > 1 + 1e-8, "is not between -1 and 1"),
    ):
        if wrong.any():
            first, second = frame.columns[np.argwhere(wrong)[0]]
            raise DataError(f"The correlation of {first!r} with {second!r} {fault}. Correct it.")
    return pd.DataFrame(values, frame.columns, frame.columns)


def _root(matrix: Floats) -> Floats:
    eigenvalues, vectors = np.linalg.eigh(matrix)
    rounding = 8 * len(matrix) * np.finfo(float).eps
    if eigenvalues[0] < -rounding:
        raise DataError(
            "No data can have these correlations: the matrix is not positive definite. Pairwise "
            "deletion and rounding both cause that. Compute it on one common set of rows, with "
            "more digits, or analyse the rows themselves."
        )
    return triangulate((vectors * np.sqrt(eigenvalues * (eigenvalues > rounding))).T)
