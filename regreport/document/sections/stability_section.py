"""How much the choice of terms depends on the sample, and how well each choice predicts."""

from regreport.document.blocks import Table
from regreport.document.charts import Heatmap
from regreport.document.formats import show
from regreport.document.language.bases import sample_note, units_noun
from regreport.document.language.naming import names_of
from regreport.document.language.wording import (
    METHOD_NAMES,
    SEARCHES_CUT_SHORT,
    agree,
    capital,
    method_name,
    portion,
    series,
)
from regreport.document.parts import Headings, TableColumn, columns_of, figure, numbers, table, text
from regreport.document.sections import Draft, NotApplicable
from regreport.spec import ReportSpec
from regreport.stats.analyses.stability import Stability, stability
from regreport.stats.inference.resampling import SUBSAMPLE_SHARE
from regreport.stats.problem import Problem

STEADY = 0.9
MOST_ROWS = 60
ERROR_COLUMNS: Headings = {
    "cv_rmse": ("Cross-validated RMSE", "number"),
    "std_error": ("Standard error", "number"),
    "size": ("Mean number of terms", "decimal1"),
}
WHOSE_ERROR = {
    "logistic": " The error is that of the predicted chance: the root of the Brier score.",
    "ordinal": " The error is that of the predicted mean answer.",
}


def write(problem: Problem, options: ReportSpec) -> Draft:
    if problem.spec.resamples == 0:
        raise NotApplicable("Resampling was switched off.")
    if problem.source is None:
        raise NotApplicable("A correlation matrix has no rows to resample.")
    if problem.forced.all():
        raise NotApplicable("Every term is forced, so there is no choice to test.")
    if len(problem.terms) == 1:
        raise NotApplicable("One predictor leaves no choice among terms to test.")
    return describe(stability(problem))


def describe(result: Stability) -> Draft:
    problem, names = result.problem, names_of(result.problem)
    free = result.table[~problem.forced]
    free = free.loc[free.mean(axis=1).sort_values(ascending=False, kind="stable").index]
    steady = free.index[free.min(axis=1) >= STEADY].tolist()
    wavering = free.index[(free.min(axis=1) < STEADY) & (free.max(axis=1) >= 0.5)].tolist()
    unproven = "" if result.proven else " (not proven)"
    headline = (
        f"{capital(portion(len(steady), len(free), 'term'))} {'are' if len(steady) > 1 else 'is'} "
        f"kept by every method in at least {STEADY:.0%} of subsamples{unproven}"
    )
    shown = free.head(MOST_ROWS)
    exhibit = figure(
        problem,
        f"How often each method keeps each term{unproven}",
        Heatmap(
            rows=tuple(names.of(shown.index)),
            columns=tuple(METHOD_NAMES[method] for method in shown.columns),
            values=tuple(map(numbers, shown.to_numpy())),
            scale="share",
            format="percent",
        ),
        headline,
        "Heat map of terms by selection method",
        len(shown) < len(free) and f"The {len(shown)} most often kept of {len(free)} terms.",
        not result.proven and SEARCHES_CUT_SHORT,
    )
    opening = text(
        f"Every method was rerun on {result.resamples:,} random subsamples, each of "
        f"{SUBSAMPLE_SHARE:.0%} of the {units_noun(problem)}.",
        sample_note(problem, "They"),
        bool(wavering)
        and f"Whether {names.listed(wavering, 4)} {agree(wavering, 'is', 'are')} kept depends on "
        f"the sample or the method{unproven}.",
    )
    return Draft(headline, [opening, exhibit, _errors(result, unproven)])


def _errors(result: Stability, unproven: str) -> Table:
    errors, behind = result.errors, result.behind
    best, lowest = errors["cv_rmse"].idxmin(), errors["cv_rmse"].min()
    if behind:
        finding = (
            f"{capital(method_name(best))} predicts best, with an error of {show(lowest)}; "
            f"{series(map(method_name, behind), 3)} {agree(behind, 'is', 'are')} more than one "
            "standard error behind"
        )
    else:
        finding = "The methods predict about equally well: all are within one standard error"
    columns = columns_of(errors, ERROR_COLUMNS)
    return table(
        f"Error in predicting cases that were held out{unproven}",
        [TableColumn("Method", [METHOD_NAMES[method] for method in errors.index]), *columns],
        finding=finding + unproven,
        note=f"{result.folds}-fold cross-validation, with the selection redone inside every fold."
        + WHOSE_ERROR.get(result.problem.model.family, ""),
    )
