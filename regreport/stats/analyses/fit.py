"""The regression tables of one model."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from regreport.arrays import Floats
from regreport.data.dataset import Dataset
from regreport.data.interactions import factors_of, products
from regreport.data.sources import READING_OPTIONS, open_dataset
from regreport.data.terms import Rows, Variable
from regreport.errors import UndefinedError
from regreport.result import result
from regreport.stats.analyses import probabilities
from regreport.stats.analyses.autocorrelation import DurbinWatson, durbin_watson
from regreport.stats.analyses.collinearity import Collinearity, collinearity
from regreport.stats.inference.distributions import f_log_p_value, holm, t_p_value
from regreport.stats.inference.estimation import Estimate
from regreport.stats.model import ProbabilityModel, Solution
from regreport.stats.problem import Problem, ProblemResult, remembered


@result
class Fit(ProblemResult):
    """A row per coefficient, with its confidence limits. `beta` is the standardised one.

    A logistic or ordinal fit adds `odds_ratio`, and `effect`: the average change, in percentage
    points, in the chance of the highest answer. Both have limits (`_low`, `_high`).
    """

    terms: tuple[str, ...]
    intercept: bool

    @property
    def exact(self) -> bool:
        """Whether it leaves no error, and so has no tests."""
        return self.problem.model.fits_exactly(self.terms, self.intercept)

    @property
    def criteria(self) -> dict[str, float]:
        """n, k, sse, r2, adj_r2, rmse, cp, aic, bic and sbc; NaN where one is undefined.

        A logistic or ordinal fit has n, k, deviance, McFadden's r2, aic, sbc and c, and a logistic
        one Tjur's measure (tjur).
        """
        model = self.problem.model
        statistics = model.statistics(self.terms, self.intercept)
        if isinstance(model, ProbabilityModel):
            return _LikelihoodCriteria(statistics | model.discrimination(self.terms))
        return statistics

    @property
    def likelihood_ratio(self) -> dict[str, float]:
        """chi_square, df and p of a logistic or ordinal fit, against the model with no terms."""
        return probabilities.likelihood_ratio(self.problem, self.terms)

    def calibration(self) -> pd.DataFrame:
        """The chance of an answer of `at_least` each level, in up to ten `group`s of cases.

        The columns are cases, predicted, observed, and the low and high limits of the observed.
        """
        return probabilities.calibration(self.problem, self.terms).copy()

    def proportional_odds(self) -> pd.DataFrame:
        """Score tests that slopes are the same at every threshold: of all terms, then of each.

        The columns are chi_square, df, p and p_holm. A small p is evidence that they differ.
        """
        return probabilities.proportional_odds(self.problem, self.terms).copy()

    def probabilities(self, data: Any) -> pd.DataFrame:
        """For each row of `data`: `["probability"]`, `["low"]` and `["high"]`, by answer."""
        columns, index = self._columns(self._opened(data))
        return probabilities.probabilities(self.problem, self.terms, columns, index)

    @property
    def anova(self) -> pd.DataFrame:
        """The analysis of variance. Its F test allows for any weights, clusters and imputation."""
        fitted = self._estimate
        f, df1, df2 = fitted.test(np.eye(len(fitted.effects))[fitted.intercepts :])
        test = {"f": [f, np.nan, np.nan], "p": [np.exp(f_log_p_value(f, df1, df2)), np.nan, np.nan]}
        columns = self.problem.model.anova(self.terms, self.intercept) | test
        return pd.DataFrame(columns, pd.Index(["Model", "Error", "Total"], name="source"))

    @property
    def term_tests(self) -> pd.DataFrame:
        """A row per term: the test of dropping it whole, and Holm's correction of those tests.

        A parent is dropped together with its interactions.
        """
        f, log_p = self.problem.term_tests(self.terms, self.intercept)
        widths = self.problem.widths[self.problem.members(self.terms)]
        df = self.problem.dropped_together(self.terms) @ widths
        columns = {"df": df, "f": f, "p": np.exp(log_p), "p_holm": holm(np.exp(log_p))}
        return pd.DataFrame(columns, index=pd.Index(self.terms, name="term"))

    def collinearity(self, centered: bool = False) -> Collinearity:
        """Condition indices and variance proportions, with a row per eigenvalue.

        They are SAS's COLLIN, or if `centered` its COLLINOINT, by which harm is judged.
        """
        return collinearity(self.problem, self.terms, self.intercept, centered)

    def diagnostics(self) -> pd.DataFrame:
        """A row per row used, with its fit, residuals and influence.

        The columns are fitted, residual, studentized, rstudent, leverage, cooks_d, dffits and
        press. They are of the first imputation, under frequency weights of one of the row's
        cases, and for a logged response on the log scale.
        """
        source = self.problem.require_rows("residuals")
        work = partial(_diagnostics, self._estimate.solution, source.frequencies)
        return pd.concat(source.map("Residuals", work))

    def dfbetas(self) -> pd.DataFrame:
        """A row per row used: how far each coefficient falls without it, in standard errors.

        The errors are the classical ones of the fit without that row, as in SAS's INFLUENCE.
        """
        source = self.problem.require_rows("residuals")
        work = partial(_dfbetas, self._estimate.solution, source.frequencies)
        return pd.concat(source.map("Influence", work)).set_axis(self.table.index, axis=1)

    @property
    def press(self) -> float:
        """The weighted sum of squares of each case's residual from the fit without it.

        It is NaN if a case alone decides a coefficient.
        """
        source = self.problem.require_rows("residuals")
        work = partial(_press, self._estimate.solution, source.frequencies)
        return 0.0 if self.exact else sum(source.map("Residuals", work))

    def durbin_watson(self, by_date: bool = False) -> DurbinWatson:
        """Durbin and Watson's `d`, and the residuals' first-order `autocorrelation`.

        Rows are in the order of the file, as in SAS, or if `by_date` of any column of dates.
        """
        return durbin_watson(self.problem, self.terms, self.intercept, by_date)

    def predict(self, data: Any) -> pd.Series:
        """A prediction for each row of `data`; NaN where a predictor is missing.

        `data` is a path or a table, laid out and coded as the analysed data were. A logged
        response is predicted in its own units, as a geometric mean. A logistic model gives the
        probability of the higher answer, and an ordinal one the mean answer.
        """
        columns, index = self._columns(self._opened(data))
        fitted = self._estimate.solution.predict(columns, self._estimate.effects)[0]
        response = self.problem.response
        return pd.Series(response.in_own_units(fitted), index, name=response.name)

    def prediction_intervals(self, data: Any) -> pd.DataFrame:
        """For each row of `data`: predicted, mean_low, mean_high, case_low and case_high.

        The limits are for the mean (SAS's CLM) and for a new case (CLI). `data` is as for
        `predict`, and under precision weights it needs their column too. A logistic or ordinal fit
        has only those for the mean.
        """
        dataset, model = self._opened(data), self.problem.model
        values, index = self._columns(dataset)
        if isinstance(model, ProbabilityModel):
            means = probabilities.mean_with_limits(self.problem, self.terms, values, model.worth)
            return pd.DataFrame(np.transpose(means), index, ["predicted", "mean_low", "mean_high"])
        fitted, gradients = self._estimate.solution.predict(values, self._estimate.effects)
        variance, df = self._estimate.variances(gradients.T)
        t = self.problem.confidence.t_critical(df)
        mean = t * np.sqrt(variance)
        case = t * np.sqrt(variance + self.criteria["rmse"] ** 2 / self._precisions(dataset))
        columns = {
            "predicted": fitted,
            "mean_low": fitted - mean,
            "mean_high": fitted + mean,
            "case_low": fitted - case,
            "case_high": fitted + case,
        }
        return pd.DataFrame(columns, index).apply(self.problem.response.in_own_units)

    @property
    def _estimate(self) -> Estimate:
        return self.problem.estimate(self.terms, self.intercept)

    def _opened(self, data: Any) -> Dataset:
        opened = open_dataset(data, **self.problem.spec.model_dump(include=READING_OPTIONS))
        return self.problem.require_rows("predictions").design.dataset.arranged(opened)

    def _precisions(self, dataset: Dataset) -> Floats | float:
        spec = self.problem.spec
        if not spec.weights or spec.weight_kind != "precision":
            return 1.0
        design = self.problem.require_rows("predictions").design
        weights = design.encode(dataset, [Variable(spec.weights, spec.weights)])[0][0]
        return np.where(weights > 0, weights, np.nan)

    def _columns(self, dataset: Dataset) -> tuple[Floats, pd.Index]:
        problem = self.problem
        design = problem.require_rows("predictions").design
        wanted = {problem.columns[column] for column in self._estimate.solution.columns}
        variables = [own for own in design.variables[:-1] if wanted.intersection(own.columns)]
        values, index = design.encode(dataset, variables)
        columns = [column for variable in variables for column in variable.columns]
        factors = {c: pair for c, pair in factors_of(problem.variables).items() if c in wanted}
        analysed = values[np.array([column in wanted for column in columns], bool)]
        return np.vstack([analysed, products(values, columns, factors)]), index


class _LikelihoodCriteria(dict[str, float]):
    def __missing__(self, name: str) -> float:
        raise UndefinedError(f"This kind of model has no {name!r}. It has {', '.join(self)}.")


def _diagnostics(solution: Solution, frequencies: bool, rows: Rows) -> pd.DataFrame:
    weights = None if frequencies else rows.weights
    return pd.DataFrame(solution.diagnostics(rows.values, weights), index=rows.index)


def _deletion_diagnostics(solution: Solution, frequencies: bool, rows: Rows) -> pd.DataFrame:
    table = _diagnostics(solution, frequencies, rows)
    if "press" not in table:
        raise UndefinedError("PRESS and DFBETAS exist only for a linear model.")
    return table


def _press(solution: Solution, frequencies: bool, rows: Rows) -> float:
    squares = _deletion_diagnostics(solution, frequencies, rows)["press"].to_numpy() ** 2
    return float(np.sum(squares if rows.weights is None else squares * rows.weights))


def _dfbetas(solution: Solution, frequencies: bool, rows: Rows) -> pd.DataFrame:
    """A row moves the effects along its own gradient, by a length that is its DFFITS."""
    dffits = _deletion_diagnostics(solution, frequencies, rows)["dffits"].to_numpy()
    gradients = solution.predict(rows.values[solution.columns], solution.effects)[1]
    lengths = np.linalg.norm(gradients, axis=0)
    axes = solution.inverse / np.linalg.norm(solution.inverse, axis=1, keepdims=True)
    return pd.DataFrame((axes @ gradients * dffits / np.where(lengths, lengths, 1)).T, rows.index)


@remembered
def fit(problem: Problem, names: tuple[str, ...], intercept: bool) -> Fit:
    """The model with these terms, which are in the order of the problem's."""
    fitted = problem.estimate(names, intercept)
    columns, estimates = fitted.solution.columns, fitted.coefficients
    variances, df = fitted.variances(fitted.solution.inverse)
    errors = np.sqrt(variances)
    t = estimates / np.where(errors > 0, errors, np.nan)
    margins = problem.confidence.t_critical(df) * errors
    of_slopes = problem.model.slope_columns(names, intercept, estimates[fitted.intercepts :])
    blank = [np.nan] * fitted.intercepts
    table = pd.DataFrame(
        {
            "estimate": estimates,
            "std_error": errors,
            "t": t,
            "p": t_p_value(t, df),
            "ci_low": estimates - margins,
            "ci_high": estimates + margins,
            **{name: np.append(blank, values) for name, values in of_slopes.items()},
        },
        index=problem.model.intercept_names(intercept)
        + [problem.columns[column] for column in columns],
    )
    if problem.source is None:
        table = table.iloc[1:]
    return Fit(table=table, problem=problem, terms=names, intercept=intercept)
