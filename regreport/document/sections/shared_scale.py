"""The drivers that share a scale, and so can stand on one axis."""

from collections import defaultdict

from regreport.data.terms import Scale
from regreport.document.language.claims import Claims, claims_for, measure_of, surviving
from regreport.document.language.direction import leaning
from regreport.document.sections import NotApplicable
from regreport.errors import UndefinedError
from regreport.spec import ReportSpec
from regreport.stats.problem import Problem

FEWEST_POINTS = 3


def shared_scale(problem: Problem) -> tuple[Scale, set[str]]:
    """The scale that the most terms have, and those terms. A rating is preferred to yes or no."""
    batteries: dict[tuple[float, float], set[str]] = defaultdict(set)
    for term in problem.terms:
        ends = {(v.scale.low, v.scale.high) if v.scale else None for v in term.variables}
        alike = len(ends) == 1 and len({leaning(v.scale) for v in term.variables}) == 1
        straight = not any(v.basis for v in term.variables)
        if alike and straight and term.name not in problem.spec.include and (own := ends.pop()):
            batteries[own].add(term.name)
    large = [item for item in batteries.items() if len(item[1]) >= FEWEST_POINTS]
    if not large:
        raise NotApplicable("Fewer than three drivers are rated on one scale.")
    (low, high), members = max(large, key=lambda item: (item[0][1] - item[0][0] > 1, len(item[1])))
    return Scale(low, high), members


def ranked_claims(problem: Problem, options: ReportSpec) -> Claims:
    """Raises `NotApplicable` unless there is a ranking to build on."""
    try:
        claims = claims_for(problem, measure_of(problem, options))
    except UndefinedError as error:
        raise NotApplicable(error.reason) from None
    if not claims.test.testable:
        raise NotApplicable("The drivers cannot be tested, so no priorities are set.")
    if not claims.test.passes:
        raise NotApplicable("The overall test found no drivers to set priorities among.")
    return surviving(claims)
