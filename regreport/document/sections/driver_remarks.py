"""The remarks under the ranking: how large the links are, and which are not established."""

from functools import partial

from regreport.document.blocks import Paragraph
from regreport.document.formats import show
from regreport.document.language.chances import (
    as_chance,
    is_linear,
    odds_movement,
    prevalence,
    separating_power,
    speaks_in_points,
)
from regreport.document.language.claims import (
    Claims,
    Driver,
    why_no_intervals,
)
from regreport.document.language.direction import effect, leaning, movement, outcome
from regreport.document.language.gains import attainable_gains
from regreport.document.language.naming import clip, names_of
from regreport.document.language.wording import (
    agree,
    capital,
    portion,
    quoted,
)
from regreport.document.parts import point
from regreport.document.sections.effect_plots import curve_sentences
from regreport.document.sections.interaction_plots import interaction_sentences
from regreport.document.sections.likelihood_tables import separated
from regreport.errors import UndefinedError
from regreport.spec import ReportSpec
from regreport.stats.analyses.claim_tests import (
    widest_clear_gap,
)
from regreport.stats.analyses.fit import fit
from regreport.stats.analyses.mean_changes import in_percentage_points
from regreport.stats.problem import Problem

MOST_UNCLEAR = 4
SLIGHT_SHARE = 0.1
"""Of the average share. A driver with less is no example of the size of a link."""
MUCH_LESS = 0.8


def driver_remarks(claims: Claims, options: ReportSpec) -> list[Paragraph]:
    problem, names, clear = claims.problem, names_of(claims.problem), claims.clear
    total, points = len(claims.drivers), []
    forced = (term for term in problem.terms if term.name in problem.spec.include)
    if said := interaction_sentences(problem, [*(driver.term for driver in clear), *forced]):
        points.append(point("Interactions.", *said))
    unsettled = separated(problem)
    alone = [d for d in clear if not (d.moderated or d.interaction or d.name in unsettled)]
    major = (d for d in alone if d.share * total >= SLIGHT_SHARE)
    if sized := next((d for d in major if d.direction and len(d.term.columns) == 1), None):
        size = _held_equal(problem, _size(problem, sized))
        points.append(point("Size of the link.", size, _why_gain_is_less(claims, sized, options)))
    grouped = (
        _widest_gap(problem, d, options.min_base)
        for d in alone
        if d.categorical and len(d.term.variables) == 1
    )
    if gap := next(filter(None, grouped), None):
        points.append(point("Categories.", _held_equal(problem, gap)))
    if not is_linear(problem):
        outcome_is = problem.model.family == "logistic" and prevalence(problem)
        points.append(point("Telling cases apart.", outcome_is, separating_power(problem)))
    falling = [driver.name for driver in clear if driver.direction < 0]
    if falling and total > 1:
        who, result = names.listed(falling, 4), outcome(problem.response, -1)
        verb = agree(falling, "goes", "go")
        points.append(point("Negative links.", f"{who} {verb} with {result} on {names.response}."))
    if curves := curve_sentences(problem, [driver.term for driver in clear]):
        points.insert(
            0 if claims.drivers[0].curved else len(points), point("Curved links.", *curves)
        )
    bent = claims.checks.curves.terms if claims.checks.curves else ()
    main = (driver for driver in clear if not driver.interaction)
    unsigned = [d.name for d in main if not (d.direction or d.categorical or d.curved)]
    if mixed := [name for name in unsigned if name not in bent]:
        grouped_only = all(name in problem.spec.groups for name in mixed)
        signs = "mixed signs" if grouped_only else "a sign that depends on what else is allowed for"
        has = f"{agree(mixed, 'has', 'each have')} a clear link, but with {signs}."
        points.append(point("No one direction.", names.listed(mixed, 4), has))
    if unclear := [
        d.name for d in claims.drivers if not d.clear and d.name not in (*bent, *unsettled)
    ]:
        overlap = "A driver can hold a share just by moving with others that matter."
        points.append(point("Not established.", _unclear(claims, unclear), overlap))
    if total > 1 and not claims.resampled:
        untested = "The order has not been tested, so small gaps may be chance."
        points.append(point("No intervals.", why_no_intervals(problem), untested))
    return points or [point("Coefficients.", "The appendix gives each one.")]


def _unclear(claims: Claims, unclear: list[str]) -> str:
    total, verb = len(claims.drivers), agree(unclear, "shows", "show")
    if len(unclear) == total:
        subject = f"{capital(portion(0, total, 'driver'))} shows a"
    elif len(unclear) <= MOST_UNCLEAR:
        subject = f"{names_of(claims.problem).listed(unclear)} {verb} no"
    else:
        subject = f"{capital(portion(len(unclear), total, 'driver'))} show no"
    others = agree(len(claims.problem.terms) - 1, "other is", "others are")
    return f"{subject} clear link once the {others} allowed for."


def _held_equal(problem: Problem, clause: str) -> str:
    others = len(problem.terms) - 1
    held = f"with the {agree(others, 'other', 'others')} held equal, " if others else ""
    return capital(f"{held}{'on average ' * speaks_in_points(problem)}{clause}.")


def _moved(problem: Problem, change: float) -> str:
    """A change in a chance where average effects lead, and otherwise in the model's own units."""
    if speaks_in_points(problem):
        return movement(as_chance(problem), change, names_of(problem))
    if is_linear(problem):
        return movement(problem.response, change, names_of(problem))
    return odds_movement(problem, change)


def _size(problem: Problem, driver: Driver) -> str:
    names, variable = names_of(problem), driver.term.variables[0]
    row = fit(problem, problem.names, True).table.loc[variable.name]
    if problem.source is not None:
        spread = problem.model.moments().standard_deviations[problem.columns.index(variable.name)]
        slope = row["effect"] / 100 if speaks_in_points(problem) else row["estimate"]
        return effect(variable, slope, spread, names, partial(_moved, problem))
    return (
        f"one standard deviation more of {names.quote(variable.name)} goes with "
        f"{show(abs(row['beta']), 'decimal2')} of a standard deviation "
        f"{'more' if row['beta'] > 0 else 'less'} of {names.response}"
    )


def _why_gain_is_less(claims: Claims, driver: Driver, options: ReportSpec) -> str | None:
    """The summary may quote the attainable gain, which would seem to contradict the slope."""
    problem, variable = claims.problem, driver.term.variables[0]
    if not (claims.aim_known and is_linear(problem)) or problem.response.logged or variable.logged:
        return None
    try:
        gains = attainable_gains(problem, options)
    except UndefinedError:
        return None
    slope = fit(problem, problem.names, True).table.loc[variable.name, "estimate"]
    uncapped = abs(slope) * (100 if in_percentage_points(problem) else 1)
    own = (gain for gain in gains.drivers if gain.name == driver.name and not gain.yes_no)
    if gains.problem is problem and any(abs(gain.size) < MUCH_LESS * uncapped for gain in own):
        return "The attainable gain is smaller, because many already give it the best rating."
    return None


def _widest_gap(problem: Problem, driver: Driver, min_base: int) -> str | None:
    names, variable = names_of(problem), driver.term.variables[0]
    if (gap := widest_clear_gap(problem, variable, min_base)) is None:
        return None
    response, size = problem.response, gap.size
    if speaks_in_points(problem):
        effects = fit(problem, problem.names, True).table["effect"][list(variable.columns)]
        by_level = dict(zip(variable.levels, (0.0, *effects), strict=True))
        response, size = as_chance(problem), (by_level[gap.higher] - by_level[gap.lower]) / 100
    side = leaning(response.scale)
    worst, best = (gap.lower, gap.higher)[::side]
    which = "its categories" if gap.compared == len(variable.levels) else "its common categories"
    widest = f", the widest {'' if gap.widest else 'clear '}gap between {which}"
    step = f"{quoted(clip(best))} rather than {quoted(clip(worst))} on {names.quote(driver.name)}"
    if best.isdigit() and worst.isdigit():
        step = f"{names.quote(driver.name)} {best} rather than {worst}"
    return f"{step} goes with {_moved(problem, side * size)}" + widest * (len(variable.levels) > 2)
