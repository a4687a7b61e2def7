"""How the numbers were made, as far as these data needed it, and where to read more."""

from collections.abc import Iterator

from regreport.document.blocks import Heading, Paragraph, Span, Text
from regreport.document.language.bases import units_noun
from regreport.document.language.chances import is_linear
from regreport.document.language.claims import measure_of
from regreport.document.language.naming import column_label, names_of
from regreport.document.language.wording import MEASURE_NAMES, number, quoted, series, unbroken
from regreport.document.parts import point
from regreport.document.sections import Draft, likelihood_methods
from regreport.spec import ReportSpec
from regreport.stats.problem import Problem

# The publication is between asterisks, and is set in italics.
REFERENCES = (
    "Akaike, H. (1973). Information theory and an extension of the maximum likelihood principle. "
    "In B. N. Petrov and F. Csaki (eds), *Second International Symposium on Information Theory*, "
    "267–281.",
    "Beal, D. J. *Information Criteria Methods in SAS for Multiple Linear Regression Models*. "
    "Paper SA05.",
    "Belsley, D., Kuh, E. and Welsch, R. (1980). *Regression Diagnostics: Identifying Influential "
    "Data and Sources of Collinearity*. Wiley.",
    "Grömping, U. (2006). Relative importance for linear regression in R: the package relaimpo. "
    "*Journal of Statistical Software*, 17(1), 1–27.",
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. *Scandinavian "
    "Journal of Statistics*, 6(2), 65–70.",
    "Kruskal, W. (1987). Relative importance by averaging over orderings. *The American "
    "Statistician*, 41(1).",
    "Mallows, C. L. (1973). Some comments on Cp. *Technometrics*, 15, 661–675.",
    "Retzer, J. and Pflughoeft, K. *Measuring the Information Content of Regressors in the Linear "
    "Model Using PROC REG and SAS IML*.",
    "Sawa, T. (1978). Information criteria for discriminating among alternative regression "
    "models. *Econometrica*, 46, 1273–1282.",
    "Schwarz, G. (1978). Estimating the dimension of a model. *Annals of Statistics*, 6, 461–464.",
    "Theil, H. (1987). How many bits of information does an independent variable yield in a "
    "multiple regression? *Statistics and Probability Letters*, 6(2).",
)
FORMULAS = (
    "Cp = SSE/s² + 2k − n;",
    "AIC = n ln(SSE/n) + 2k;",
    "Sawa’s BIC = n ln(SSE/n) + 2(k + 2)q − 2q²,",
    "where q = ns²/SSE;",
    "Schwarz’s SBC = n ln(SSE/n) + k ln n.",
)
RUBIN = "Rubin, D. B. (1987). *Multiple Imputation for Nonresponse in Surveys*. Wiley."
RAO = (
    "Rao, J. N. K. and Wu, C. F. J. (1988). Resampling inference with complex survey data. "
    "*Journal of the American Statistical Association*, 83(401), 231–241."
)
MACKINNON = (
    "MacKinnon, J. G. and White, H. (1985). Some heteroskedasticity-consistent covariance matrix "
    "estimators with improved finite sample properties. *Journal of Econometrics*, 29(3), 305–325."
)
NEWEY = (
    "Newey, W. K. and West, K. D. (1987). A simple, positive semi-definite, heteroskedasticity "
    "and autocorrelation consistent covariance matrix. *Econometrica*, 55(3), 703–708."
)
ERROR_SOURCES = {"robust": [MACKINNON], "newey_west": [NEWEY]}
TRANSFORMS = {
    "log": "{x} enters as its natural log.",
    "quadratic": "{x} is a quadratic: the value, and its squared distance from {knots}.",
    "spline": "{x} is a natural cubic spline with knots at {knots}.",
}
CLASSICAL_REST = (
    "The criteria, the correlations’ tests and the steps in simulations stay classical."
)


def write(problem: Problem, options: ReportSpec) -> Draft:
    sampling = problem.sampling
    cited = sorted(
        [
            *(
                REFERENCES
                if is_linear(problem)
                else likelihood_methods.references(problem, REFERENCES)
            ),
            *[RUBIN] * sampling.imputed,
            *[RAO] * bool(sampling.strata),
            *ERROR_SOURCES.get(sampling.errors, []),
        ]
    )
    methods = Text(content=tuple(_methods(problem, options)))
    references = Text(content=tuple(map(_reference, cited)), role="small")
    headline = likelihood_methods.HEADLINES.get(
        problem.model.family, "Least squares, with the definitions of SAS PROC REG"
    )
    return Draft(headline, [methods, Heading(text="References"), references])


def _reference(entry: str) -> Paragraph:
    start, source, end = entry.split("*")
    return Paragraph(spans=(Span(text=start), Span(text=source, italic=True), Span(text=end)))


def _methods(problem: Problem, options: ReportSpec) -> Iterator[Paragraph]:
    spec = problem.spec
    measure = MEASURE_NAMES[measure_of(problem, options)].replace("Adjusted", "adjusted")
    yield from (_least_squares if is_linear(problem) else likelihood_methods.paragraphs)(
        problem, measure
    )
    if spec.resamples != 0 and problem.source is not None and len(problem.terms) > 1:
        yield point(
            "Resampling.",
            "Intervals are bootstrap percentiles, centred on the estimate and widened as a t "
            "interval is. One driver is reliably ahead of another if the "
            f"{problem.confidence} interval of their difference is above zero; these "
            "comparisons are not corrected for their number. Stability uses subsamples drawn "
            "without replacement.",
            not is_linear(problem)
            and "The bootstrap reweights each case’s part in the fall in D, and refits no model.",
            spec.by is not None
            and "Segments are compared by Cochran’s Q on bootstrap variances, with Holm’s "
            "correction.",
            f"The seed is {spec.seed}.",
        )
    yield from _scores(problem)
    yield from _transforms(problem)
    if problem.interactions:
        yield point(
            "Interactions.",
            "An interaction is the products of two predictors’ columns, which are not centred. A "
            "model holds it only with both of them, and importance averages over the orders in "
            "which it enters after both. Each of the two is tested together with its "
            "interactions. Its direction is that of its slope at the others’ averages, unless "
            "the slope is clearly reversed in some category, or one standard deviation away.",
        )
    yield from _errors(problem)
    if problem.sampling.is_complex:
        yield point(
            "Sample design.",
            "Standard errors, degrees of freedom and tests are design-based. The criteria use "
            "the effective n: Kish’s, divided by the design effect of any clustering.",
            spec.cluster is not None and f"Resamples and folds take whole {units_noun(problem)}.",
            spec.errors == "robust" and "The errors are robust to uneven spread already.",
            spec.errors == "newey_west"
            and "The errors stand in place of the Newey-West errors that were asked for, and do "
            "not allow for time order except within a cluster.",
        )
    yield from _strata(problem)
    if problem.sampling.imputed:
        pooled = "cross-product" if is_linear(problem) else "log likelihood"
        yield point(
            "Missing answers.",
            f"Predictors were imputed {problem.sampling.imputations} times, which assumes that "
            "answers are missing at random given the others. Coefficients are pooled by "
            f"Rubin’s rules. Selection and importance use the imputations’ mean {pooled}, "
            "with n reduced for the missing information.",
        )


def _least_squares(problem: Problem, measure: str) -> Iterator[Paragraph]:
    spec, alpha = problem.spec, problem.confidence.alpha
    yield point(
        "Importance.",
        "A term’s gain is measured as it enters the model, and averaged over the orders of "
        "entry. Kruskal’s weight averages the squared partial correlation r². Theil’s "
        "information averages −log₂(1 − r²), in bits that add up to the model’s. LMG averages "
        "the gain in R². The adjusted Theil share uses SSE/(n − k) in place of SSE, and counts "
        f"negative bits as none. This report ranks on the {measure}.",
    )
    yield point(
        "Claims.",
        f"Drivers are ranked only if their joint F test in the full model has p < {alpha:g}. A "
        f"driver has a clear link if its own test in that model has p < {alpha:g} after Holm’s "
        "correction for the number of terms.",
    )
    yield point(
        "Criteria.",
        "With k parameters and s² the full model’s mean squared error:",
        *map(unbroken, FORMULAS),
        "R and statsmodels call Schwarz’s criterion BIC, and add constants to it and to AIC.",
        spec.intercept == "both"
        and "Models with and without an intercept compete, each with its own family’s s² and "
        "total sum of squares; the step methods keep the intercept.",
    )


def _scores(problem: Problem) -> Iterator[Paragraph]:
    spec = problem.spec
    if problem.source is None:
        return
    yield point(
        "Scores.",
        "A score is a mean over the rows analysed, with any weights and a design-based interval.",
        bool(spec.by or spec.wave)
        and "Differences have t tests that allow for anyone who is on both sides, with Holm’s "
        "correction among the drivers and segments that are compared together.",
        spec.wave is not None
        and "A driver’s part in a change is its movement times its coefficient in the full model"
        + ("." if is_linear(problem) else ", scaled by the mean slope of the prediction."),
    )


def _strata(problem: Problem) -> Iterator[Paragraph]:
    sampling = problem.sampling
    if sampling.strata:
        unit = "cluster" if sampling.clusters else "case"
        yield point(
            "Strata.",
            f"Errors come from the variation between {unit}s within each stratum, so the design "
            f"has {sampling.df:,} degrees of freedom: the {unit}s less the strata.",
            sampling.strata.singletons > 0
            and f"A stratum’s only {unit} is centred on the overall mean, which is conservative.",
            problem.spec.resamples != 0
            and "Resamples and folds are drawn within strata, with Rao and Wu’s rescaling of the "
            "bootstrap.",
        )


def _transforms(problem: Problem) -> Iterator[Paragraph]:
    names = names_of(problem)
    said = [
        TRANSFORMS[own.basis.kind].format(
            x=names.quote(own.name), knots=series(f"{knot:.12g}" for knot in own.basis.knots)
        )
        for own in problem.variables
        if own.basis
    ]
    if any(variable.curved for variable in problem.variables):
        said.append("A curve’s columns are tested, selected and credited as one term.")
    if problem.response.logged:
        said.append(
            f"The response is the natural log of {names.response}, so R², the shares, the "
            "coefficients and the errors are those of the log."
        )
    if said:
        yield point("Transforms.", *said)


def _errors(problem: Problem) -> Iterator[Paragraph]:
    sampling = problem.sampling
    if sampling.errors == "robust":
        yield point(
            "Standard errors.",
            "They are robust (HC3), so they allow for uneven spread. Terms, the whole model and "
            "each step of selection have Wald tests on them."
            if is_linear(problem)
            else "They are robust sandwich estimates, on which the tests of terms, of the whole "
            "model and of each step of selection rest.",
            CLASSICAL_REST,
        )
    elif sampling.errors == "newey_west":
        dates = problem.require_rows("Newey-West errors").time_order.column
        order = quoted(column_label(problem, dates)) if dates else "the file"
        yield point(
            "Standard errors.",
            "They are Newey and West’s, so they allow for uneven spread and for correlation "
            f"between rows up to {number(sampling.lags)} apart in the order of {order}. That lag "
            f"is {unbroken('4(n/100)^(2/9),')} rounded down. Terms, the whole model and each step "
            "of selection have Wald tests on them.",
            problem.spec.resamples != 0
            and f"Resamples and folds take runs of {number(sampling.lags + 1)} neighbouring rows.",
            CLASSICAL_REST,
        )
