"""The regression tables of one model."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.data.dataset import Dataset
from regreport.data.sources import READING_OPTIONS, open_dataset
from regreport.data.terms import Variable
from regreport.errors import UndefinedError
from regreport.result import Result, result
from regreport.stats.linear.criteria import Yardstick
from regreport.stats.inference.distributions import f_log_p_value, holm, t_critical, t_p_value
from regreport.stats.inference.estimation import estimate, term_tests
from regreport.stats.problem import Problem, fits_exactly, remembered, sample_of
from regreport.stats.linear.solution import Solution
from regreport.stats.analyses.collinearity import INTERCEPT, Collinearity, collinearity
from regreport.stats.model.diagnostics import Diagnose


@result
class Fit(Result):
    """A row per coefficient, with 95% intervals. `beta` is the standardised coefficient."""

    table: pd.DataFrame
    problem: Problem
    terms: tuple[str, ...]
    intercept: bool

    @property
    def exact(self) -> bool:
        """Whether it leaves no error, and so has no tests."""
        return fits_exactly(self.problem, self.terms, self.intercept)

    @property
    def criteria(self) -> dict[str, float]:
        """n, k, sse, r2, adj_r2, rmse, cp, aic, bic and sbc; NaN where one is undefined."""
        return criteria_of(self.problem, self.terms, self.intercept)

    @property
    def anova(self) -> pd.DataFrame:
        """The F test allows for any weights, clusters and imputation."""
        fitted, criteria = estimate(self.problem, self.terms, self.intercept), self.criteria
        solution = Solution.of(self.problem.factor, fitted.solution.columns, self.intercept)
        f, df1, df2 = fitted.test(np.eye(solution.parameters)[int(self.intercept) :])
        df = np.array([len(solution.columns), criteria["n"] - criteria["k"]])
        squares = np.array([solution.explained, criteria["sse"]])
        return pd.DataFrame(
            {
                "df": [*df, df.sum()],
                "ss": [*squares, squares.sum()],
                "ms": [*(squares / np.where(df > 0, df, np.nan)), np.nan],
                "f": [f, np.nan, np.nan],
                "p": [np.exp(f_log_p_value(f, df1, df2)), np.nan, np.nan],
            },
            index=pd.Index(["Model", "Error", "Total"], name="source"),
        )

    @property
    def term_tests(self) -> pd.DataFrame:
        """A row per term: the test of dropping it whole, and Holm's correction of those tests."""
        f, log_p = term_tests(self.problem, self.terms, self.intercept)
        df = self.problem.widths[self.problem.members(self.terms)]
        columns = {"df": df, "f": f, "p": np.exp(log_p), "p_holm": holm(np.exp(log_p))}
        return pd.DataFrame(columns, index=pd.Index(self.terms, name="term"))

    def collinearity(self, centered: bool = False) -> Collinearity:
        """SAS's COLLIN, or with `centered` its COLLINOINT."""
        return collinearity(self.problem, self.terms, self.intercept, centered)

    def diagnostics(self) -> pd.DataFrame:
        """For every row used: fitted, residual, studentized, rstudent, leverage and cooks_d.

        Under imputation these are of the first imputation.
        """
        source = self.problem.require_rows("residuals")
        return pd.concat(source.map("Residuals", self._diagnose()))

    def sampled_diagnostics(self) -> pd.DataFrame:
        """The same for the rows of `sample_of`, which a large data set has fewer of."""
        sample = sample_of(self.problem)
        return pd.DataFrame(self._diagnose().columns(sample.values[0], sample.weights))

    def predict(self, data: Any) -> pd.Series:
        """Predictions for a file or table laid out as the data were; NaN where it has gaps."""
        fitted, _, index = self._predicted(self._opened(data))
        return pd.Series(fitted, index, name=self.problem.response.name)

    def prediction_intervals(self, data: Any) -> pd.DataFrame:
        """Predictions with 95% limits for their mean (CLM) and for one new case (CLI).

        Under precision weights a case's limits depend on its weight, so the data need that column.
        """
        dataset = self._opened(data)
        fitted, basis, index = self._predicted(dataset)
        variance, df = estimate(self.problem, self.terms, self.intercept).variances(basis.T)
        mean = t_critical(df) * np.sqrt(variance)
        case = t_critical(df) * np.sqrt(
            variance + self.criteria["rmse"] ** 2 / self._precisions(dataset)
        )
        columns = {
            "predicted": fitted,
            "mean_low": fitted - mean,
            "mean_high": fitted + mean,
            "case_low": fitted - case,
            "case_high": fitted + case,
        }
        return pd.DataFrame(columns, index)

    def _opened(self, data: Any) -> Dataset:
        return open_dataset(data, **self.problem.spec.model_dump(include=READING_OPTIONS))

    def _precisions(self, dataset: Dataset) -> Floats | float:
        spec = self.problem.spec
        if spec.weights is None or spec.weight_kind != "precision":
            return 1.0
        design = self.problem.require_rows("predictions").design
        weights = design.encode(dataset, [Variable(spec.weights, spec.weights)])[0][0]
        return np.where(weights > 0, weights, np.nan)

    def _predicted(self, dataset: Dataset) -> tuple[Floats, Floats, pd.Index]:
        problem = self.problem
        design = problem.require_rows("predictions").design
        fitted = estimate(problem, self.terms, self.intercept)
        wanted = {problem.columns[column] for column in fitted.solution.columns}
        variables = [
            variable
            for term in design.terms
            for variable in term.variables
            if wanted.intersection(variable.columns)
        ]
        values, index = design.encode(dataset, variables)
        analysed = [column in wanted for variable in variables for column in variable.columns]
        basis = fitted.solution.basis(values[np.array(analysed, bool)])
        return fitted.effects @ basis, basis, index

    def _diagnose(self) -> Diagnose:
        problem = self.problem
        return Diagnose(
            solution=estimate(problem, self.terms, self.intercept).solution,
            cases=problem.tally.cases,
            frequencies=problem.require_rows("residuals").frequencies,
            exact=self.exact,
        )


@remembered
def fit(problem: Problem, names: tuple[str, ...], intercept: bool) -> Fit:
    """The model with these terms, which are in the order of the problem's."""
    fitted = estimate(problem, names, intercept)
    columns, estimates = fitted.solution.columns, fitted.coefficients
    variances, df = fitted.variances(fitted.solution.inverse)
    errors = np.sqrt(variances)
    t = estimates / np.where(errors > 0, errors, np.nan)
    margins = t_critical(df) * errors

    pooled = Solution.of(problem.factor, columns, intercept)
    lengths = np.linalg.norm(pooled.root, axis=0)
    beta = estimates[int(intercept) :] * lengths[:-1] / lengths[-1]
    vif = np.sum((pooled.slope_inverse * lengths[:-1, None]) ** 2, axis=1)
    blank = [np.nan] * intercept
    table = pd.DataFrame(
        {
            "estimate": estimates,
            "std_error": errors,
            "t": t,
            "p": t_p_value(t, df),
            "ci_low": estimates - margins,
            "ci_high": estimates + margins,
            "beta": np.append(blank, beta),
            "vif": np.append(blank, vif),
        },
        index=[INTERCEPT] * intercept + [problem.columns[column] for column in columns],
    )
    if problem.source is None:
        table = table.iloc[1:]
    return Fit(table=table, problem=problem, terms=names, intercept=intercept)


def criteria_of(problem: Problem, names: tuple[str, ...], intercept: bool) -> dict[str, float]:
    solution = Solution.of(problem.factor, problem.columns_of(names), intercept)
    sse = 0.0 if fits_exactly(problem, names, intercept) else solution.sse
    yardstick = Yardstick(
        problem.n, intercept, sse + solution.explained, _full_variance(problem, intercept)
    )
    statistics = yardstick.statistics(sse, solution.parameters)
    return {"n": problem.n, "k": solution.parameters} | {
        name: float(value) for name, value in statistics.items()
    }


@remembered
def _full_variance(problem: Problem, intercept: bool) -> float:
    df = problem.n - len(problem.columns) - intercept
    categorical = any(variable.levels for variable in problem.variables)
    with suppress(UndefinedError):
        defined = df > 0 and (intercept or not categorical)
        if defined and not fits_exactly(problem, problem.names, intercept):
            return float(problem.factor.about(means=intercept)[-1, -1] ** 2 / df)
    return np.nan
