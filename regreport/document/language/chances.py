"""The words for a logistic or ordinal model, whose effects are changes in a chance."""

import math
from dataclasses import replace

from regreport.data.terms import Scale, Variable
from regreport.document.language.bases import cases_noun
from regreport.document.language.direction import end_label, event, is_binary, leaning
from regreport.document.language.naming import names_of
from regreport.document.language.wording import MCFADDEN, amount, percent
from regreport.stats.analyses.fit import fit
from regreport.stats.analyses.probabilities import top_share
from regreport.stats.model import ProbabilityModel
from regreport.stats.problem import Problem

RARE_TOP = 0.1
"""The share of an ordinal response below which its highest answer is a poor yardstick."""


def is_linear(problem: Problem) -> bool:
    return problem.model.family == "linear"


def r2_name(problem: Problem) -> str:
    return "R²" if is_linear(problem) else MCFADDEN


def what_is_explained(problem: Problem) -> str:
    """On the front pages. McFadden's R² is no share of variance, so it is not called one."""
    return "variation" if is_linear(problem) else "differences"


def speaks_in_points(problem: Problem) -> bool:
    """Whether average effects lead. Next to no one's chance of a rare answer can move far."""
    family = problem.model.family
    return family == "logistic" or (family == "ordinal" and top_share(problem) >= RARE_TOP)


def odds_movement(problem: Problem, change: float) -> str:
    """A change in an ordinal model's log odds, towards the scale's good end."""
    response = problem.response
    label = end_label(response)
    side = leaning(response.scale)
    ratio, plainly = math.exp(change * side), "a higher answer" if side > 0 else "a better answer"
    answer = f"an answer nearer {label}" if label else plainly
    return f"{amount(ratio)} times the odds of {answer} on {names_of(problem).response}"


def prevalence(problem: Problem) -> str:
    """What a logistic model predicts, and how common it is."""
    response, share = as_chance(problem), top_share(problem)
    share = share if leaning(response.scale) > 0 else 1 - share
    return (
        f"The outcome is {event(response)}, which {percent(share)} of {cases_noun(problem)} have."
    )


def as_chance(problem: Problem) -> Variable:
    """The response as the yes or no that average effects are of: its highest answer, or not."""
    model, response, scale = problem.model, problem.response, problem.response.scale
    assert isinstance(model, ProbabilityModel)
    if is_binary(response):
        return response
    top = model.levels[-1]
    label = scale.high_label if scale and scale.high == top else None
    return replace(response, scale=Scale(top - 1, top, None, label))


def highest_answer(problem: Problem) -> str:
    """By its code and not by the good end, as the appendix's tables have it."""
    response = as_chance(problem)
    assert response.scale is not None
    return event(replace(response, scale=replace(response.scale, good_end="high")))


def separating_power(problem: Problem) -> str:
    """The c statistic of the full model, for a reader who has not met it."""
    c = percent(fit(problem, problem.names, True).criteria["c"])
    if problem.model.family == "logistic":
        return (
            f"Given one case with that outcome and one without, the model picks the right one {c} "
            "of the time; guessing would give 50%."
        )
    return (
        f"Given two cases with different answers, the model puts them in the right order {c} of "
        "the time; guessing would give 50%."
    )
