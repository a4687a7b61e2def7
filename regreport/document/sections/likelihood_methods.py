"""The paragraphs and references of the methods that differ for a logistic or ordinal model."""

from collections.abc import Iterator

from regreport.document.blocks import Paragraph
from regreport.document.language.chances import highest_answer
from regreport.document.language.naming import names_of
from regreport.document.language.wording import unbroken
from regreport.document.parts import point
from regreport.document.sections.likelihood_tables import separated
from regreport.stats.problem import Problem

HEADLINES = {
    "logistic": "Logistic regression, fitted by maximum likelihood",
    "ordinal": "Ordinal regression with proportional odds, fitted by maximum likelihood",
}
LINEAR_ONLY = ("Beal", "Grömping", "Mallows", "Sawa")
"""The first authors of the references that these models do not draw on."""
MCFADDEN = (
    "McFadden, D. (1974). Conditional logit analysis of qualitative choice behavior. In P. "
    "Zarembka (ed.), *Frontiers in Econometrics*, 105–142."
)
SOURCES = {
    "logistic": "Tjur, T. (2009). Coefficients of determination in logistic regression models — "
    "a new proposal: the coefficient of discrimination. *The American Statistician*, 63(4), "
    "366–372.",
    "ordinal": "McCullagh, P. (1980). Regression models for ordinal data. *Journal of the Royal "
    "Statistical Society, Series B*, 42(2), 109–142.",
}
FIRTH = (
    "Firth, D. (1993). Bias reduction of maximum likelihood estimates. *Biometrika*, 80(1), 27–38."
)
ONLY_TWO_CRITERIA = (
    "Mallows’ Cp, Sawa’s BIC, adjusted R² and RMSE rest on a sum of squares, so they do not exist "
    "for this model."
)


def references(problem: Problem, linear: tuple[str, ...]) -> list[str]:
    shared = [entry for entry in linear if not entry.startswith(LINEAR_ONLY)]
    return [*shared, MCFADDEN, SOURCES[problem.model.family], *[FIRTH] * bool(separated(problem))]


def paragraphs(problem: Problem, measure: str) -> Iterator[Paragraph]:
    response, answer = names_of(problem).response, highest_answer(problem)
    sample, alpha = problem.sample(), problem.confidence.alpha
    yield point(
        "Model.",
        f"The log odds of {answer} on {response} are linear in the terms."
        if problem.model.family == "logistic"
        else f"The log odds of a higher answer to {response} are linear in the terms, with the "
        "same slopes at every step of the scale.",
        f"An average effect is the slope of the chance of {answer}, or for a category its change "
        "from the reference, averaged over the cases. The deviance D is −2 times the log "
        "likelihood. McFadden’s R² is the part of D that the terms remove, which the findings "
        "call the differences explained.",
        bool(separated(problem))
        and "Where the likelihood has no maximum, or none was found, the estimates are Firth’s.",
        not sample.complete
        and "Coefficients use every case. The shares, the searches for a model, the c statistic "
        f"and the checks of fit use a random sample of {sample.size:,} cases.",
    )
    yield point(
        "Importance.",
        "A term’s gain is the fall in D as it enters the model, averaged over the orders of "
        f"entry. Theil’s information is that fall over {unbroken('n ln 2,')} in bits. LMG is the "
        "gain in McFadden’s R², so its shares equal Theil’s. Kruskal’s weight averages "
        f"{unbroken('1 − exp(−fall/n).')} The adjusted Theil share takes 1 off the fall for each "
        f"coefficient, and counts negative bits as none. This report ranks on the {measure}.",
    )
    yield point(
        "Claims.",
        f"Drivers are ranked only if their joint Wald test in the full model has p < {alpha:g}. A "
        f"driver has a clear link if its own Wald test in that model has p < {alpha:g} after "
        "Holm’s correction for the number of terms.",
    )
    yield point(
        "Criteria.",
        f"With k parameters, {unbroken('AIC = D + 2k')} and "
        f"{unbroken('Schwarz’s SBC = D + k ln n,')} which R and statsmodels call BIC.",
        ONLY_TWO_CRITERIA,
        "The step methods enter a term by a score test, and remove one by a Wald test.",
    )
