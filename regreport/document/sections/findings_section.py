"""The first page: what was found, how far to trust it, and on what base."""

from contextlib import suppress
from functools import partial
from itertools import accumulate

from regreport.document.blocks import Block, KeyFigure, KeyFigures, Paragraph
from regreport.document.formats import Format, show
from regreport.document.language.bases import base, is_discounted
from regreport.document.language.chances import (
    as_chance,
    is_linear,
    odds_movement,
    prevalence,
    r2_name,
    separating_power,
    speaks_in_points,
)
from regreport.document.language.claims import (
    Claims,
    Driver,
    claims_for,
    measure_of,
    why_no_intervals,
)
from regreport.document.language.direction import effect, leaning, movement, outcome
from regreport.document.language.naming import clip, names_of
from regreport.document.language.wording import (
    agree,
    capital,
    count,
    number,
    p_value,
    percent,
    portion,
    quoted,
    sentences,
    unbroken,
)
from regreport.document.parts import key_figure, point, remarks, small, text, warnings
from regreport.document.sections import Draft
from regreport.document.sections.caveats import (
    ALLOWANCES,
    FINDING_KINDS,
    both_shares,
    curve_figures,
)
from regreport.document.sections.effect_plots import curve_sentences
from regreport.document.sections.interaction_plots import interaction_sentences
from regreport.document.sections.likelihood_tables import separated
from regreport.document.sections.ranking import headline, ranking_figure
from regreport.errors import UndefinedError
from regreport.spec import ReportSpec
from regreport.stats.analyses.audit import audit
from regreport.stats.analyses.checks.outcome import respondents
from regreport.stats.analyses.claim_tests import (
    is_overfitted,
    is_too_well_separated,
    widest_clear_gap,
)
from regreport.stats.analyses.fit import fit
from regreport.stats.problem import Problem

MOST_WARNINGS = 5
UNSOUND_FIT = ("not_converged", "separation", "rare_event")
"""Kinds of finding that always have a place on the page."""
LOW_R2 = 0.1
MOST_UNCLEAR = 4
LEADING_SHARES = {
    "influence": "Largest share, unusual cases aside",
    "curve": "Largest share, as a curve",
    "segments": "Largest share within groups",
}
CAUTION = (
    "These are associations in the data. They suggest where to look, and do not prove that "
    "changing a driver would change the result."
)


def write(problem: Problem, options: ReportSpec) -> Draft:
    try:
        claims = claims_for(problem, measure_of(problem, options))
    except UndefinedError as error:
        return _unranked(problem, error.reason)
    if not claims.test.testable and is_too_well_separated(problem):
        return _unranked(
            problem, next(f.text for f in audit(problem).findings if f.kind == "separation")
        )
    if not claims.test.testable:
        return _unranked(problem, "The design leaves too little information to test the model.")
    if claims.checks.overturn:
        return _overturned(claims)
    blocks: list[Block] = [
        text(_summary(claims) if claims.test.passes else _nothing_found(claims), role="lead"),
        KeyFigures(items=(*_key_figures(claims), _base_figure(problem))),
        *_warnings(problem),
    ]
    if not claims.test.passes:
        advice = (
            "This does not show that there is no link: a weak one can be missed in a sample of "
            "this size. The appendix has the full tables, whose shares and selected models may "
            "reflect nothing but chance."
        )
        return Draft(
            headline(claims), [*blocks, *curve_figures(claims), text(advice), small(base(problem))]
        )
    single = len(claims.drivers) == 1
    chart = [] if single else [ranking_figure(claims, _concentration(claims))]
    ending = [*remarks(_points(claims, options)), small(CAUTION, single and base(problem))]
    return Draft(headline(claims), [*blocks, *chart, *curve_figures(claims), *ending])


def _overturned(claims: Claims) -> Draft:
    """The check's finding opens the page, and both sets of shares take the ranking's place."""
    problem, overturn, shift = claims.problem, claims.checks.overturn, claims.checks.shift
    assert overturn is not None and shift is not None
    found = next(f for f in audit(problem).findings if f.kind == FINDING_KINDS[overturn])
    figures, names = [_base_figure(problem)], names_of(problem)
    if shift.leader and len(shift.after) > 1:
        share, label = shift.after[shift.leader], LEADING_SHARES[overturn]
        figures.insert(0, key_figure(label, share, "percent", names.short[shift.leader]))
    if overturn == "segments":
        figures.insert(0, _key_figures(claims)[0])
    else:
        r2 = fit(shift.refit, shift.refit.names, True).criteria["r2"]
        label = f"{capital(problem.model.explained)} explained"
        detail = f"{percent(claims.test.r2)} in the appendix’s tables"
        figures.insert(0, key_figure(label, r2, "percent", detail))
    exhibits = [*curve_figures(claims), *both_shares(claims)][:: 1 if overturn == "curve" else -1]
    blocks = [
        text(names.said(found), role="lead"),
        KeyFigures(items=tuple(figures)),
        *_warnings(problem, said=found.text),
        *exhibits,
        small(CAUTION, not exhibits and base(problem)),
    ]
    return Draft(headline(claims), blocks)


def _unranked(problem: Problem, reason: str) -> Draft:
    predictors = key_figure("Predictors", len(problem.terms), "count")
    blocks = [
        text(names_of(problem).said(reason), role="lead"),
        KeyFigures(items=(predictors, _base_figure(problem))),
        *_warnings(problem, said=reason),
        small("The appendix has the results that do exist.", base(problem)),
    ]
    response = names_of(problem).response
    with suppress(UndefinedError):
        if problem.model.fits_exactly(problem.names, True):
            return Draft(f"The predictors give {response} exactly, so there is no ranking", blocks)
    return Draft(f"The drivers of {response} cannot be ranked", blocks)


def _allowing_for(problem: Problem) -> str:
    return names_of(problem).listed(problem.named(problem.forced), 3)


def _summary(claims: Claims) -> str:
    problem, test, total = claims.problem, claims.test, len(claims.drivers)
    names = names_of(problem)
    explained = f"the {problem.model.explained} in {names.response}"
    who = names.quote(claims.drivers[0].name) if total == 1 else f"the {count(total, 'driver')}"
    verb = agree(total, "accounts", "together account")
    if problem.forced.any():
        opening = (
            f"After allowing for {_allowing_for(problem)}, {who} {verb} for a further "
            f"{percent(test.added_r2)} of {explained}."
        )
    elif total == 1:
        opening = f"The link between {who} and {names.response} is more than chance would give."
    else:
        opening = f"{capital(who)} {verb} for {percent(test.r2)} of {explained}."
    weak = test.r2 < LOW_R2 and f"Most of what moves {names.response} lies outside these data."
    return sentences(opening, total > 1 and _lead_sentence(claims), _overfitting(problem), weak)


def _overfitting(problem: Problem) -> str:
    adjusted = fit(problem, problem.names, True).criteria.get("adj_r2", 0)
    if is_overfitted(problem) and not is_linear(problem):
        return "With so many coefficients for this base, part of the fit is chance."
    if not (is_overfitted(problem) and adjusted > 0):
        return ""
    return (
        "With so many coefficients for this base, part of the fit is chance: adjusted for that, "
        f"the model explains {percent(adjusted)}."
    )


def _lead_sentence(claims: Claims) -> str:
    names, (first, second, *rest) = names_of(claims.problem), claims.drivers
    has = f"{names.quote(first.name)} has the largest share of that, {percent(first.share)}"
    runner_up, rivals = f"{names.quote(second.name)} ({percent(second.share)})", claims.rivals
    if threat := claims.checks.verdict.doubted.get(first.name):
        return f"{has}, but has no clear link once {ALLOWANCES[threat]}."
    if claims.leaders == (first,):
        return f"{has}, and is reliably ahead of {runner_up}{' and the rest' if rest else ''}."
    if rivals in ((), (second,)) and percent(first.share) == percent(second.share):
        both = names.listed((first.name, second.name))
        return f"{both} have about equal shares of that, {percent(first.share)} each."
    if not rivals:
        return f"{has}, followed by {runner_up}."
    others = names.listed(driver.name for driver in rivals[:2])
    if rivals == (second,):
        others = runner_up
    elif len(rivals) > 2:
        everyone = len(rivals) == len(claims.drivers) - 1
        others = "every other driver" if everyone else count(len(rivals), "other driver")
    return f"{has}, but its lead over {others} is within the margin of error."


def _nothing_found(claims: Claims) -> str:
    problem, test, total = claims.problem, claims.test, len(claims.drivers)
    names = names_of(problem)
    explained = f"the {problem.model.explained} in {names.response}"
    who = names.quote(claims.drivers[0].name) if total == 1 else f"the {count(total, 'predictor')}"
    opening = f"after allowing for {_allowing_for(problem)}, " if problem.forced.any() else ""
    failed = claims.checks.verdict.failed
    once = f" once {ALLOWANCES[failed]}" if failed else ""
    return (
        f"{capital(opening + who)} {agree(total, 'accounts', 'together account')} for "
        f"{percent(test.added_r2)} of {explained}, which chance alone could "
        f"give{once} ({p_value(test.p)})."
        + agree(total, "", " A ranking would not be reliable, so none is shown.")
    )


def _key_figures(claims: Claims) -> list[KeyFigure]:
    problem, test, first = claims.problem, claims.test, claims.drivers[0]
    explained = key_figure(
        f"{capital(problem.model.explained)} explained",
        test.r2,
        "percent" if 0.01 <= test.r2 < 0.99 else "percent1",
        r2_name(problem)
        + (", controls included" if problem.forced.any() else " of the full model"),
    )
    if not test.passes or len(claims.drivers) == 1:
        verdict = "more than chance" if test.passes else "could be chance"
        return [explained, key_figure("p-value of the overall test", test.p, "p", verdict)]
    format: Format = "percent" if first.share < 0.99 else "percent1"
    largest = key_figure("Largest share", first.share, format, names_of(problem).short[first.name])
    tested = f"of {len(claims.drivers)} tested"
    clear = key_figure("Drivers with a clear link", len(claims.clear), "count", tested)
    return [explained, largest, clear]


def _base_figure(problem: Problem) -> KeyFigure:
    checked, cases, details = audit(problem), problem.sampling.cases, []
    if checked.rows_used < checked.rows_read:
        rows = f"{checked.rows_used:,} of " if checked.rows_used != cases else "of "
        details.append(f"{rows}{checked.rows_read:,} rows read")
    if is_discounted(problem):
        details.append(unbroken(f"effective base {problem.n:,.0f}"))
    if people := respondents(problem):
        if checked.rows_used == cases:
            of = f" of {checked.rows_read:,} read" * (cases < checked.rows_read)
            details = [f"{cases:,} rows{of}", *details[bool(of) :]]
        return key_figure("Respondents", people, "count", "; ".join(details))
    if problem.sampling.clusters not in (None, cases):
        details.insert(0, f"in {problem.sampling.clusters:,} clusters")
    whole = "from a correlation matrix" if problem.source is None else "no row left out"
    return key_figure("Cases analysed", cases, "count", "; ".join(details) or whole)


def _warnings(problem: Problem, said: str = "") -> list[Block]:
    grave = [f for f in audit(problem).findings if f.severity != "note" and f.text != said]
    grave.sort(key=lambda finding: finding.kind not in UNSOUND_FIT)
    shown = max(MOST_WARNINGS, sum(f.severity == "serious" or f.kind in UNSOUND_FIT for f in grave))
    texts = [names_of(problem).said(finding) for finding in grave]
    if len(texts) > shown + 1:
        texts[shown:] = [f"The audit of the data has {number(len(texts) - shown)} more warnings."]
    return warnings("Before you rely on this", texts)


def _concentration(claims: Claims) -> str:
    """How few drivers hold most of the total."""
    shares = [driver.share for driver in claims.drivers]
    if len(set(map(percent, shares))) == 1:
        return "The drivers hold about equal shares of what is explained"
    top, held = next(pair for pair in enumerate(accumulate(shares), 1) if pair[1] > 0.5)
    who = "The top driver holds" if top == 1 else f"The top {number(top)} drivers hold"
    return f"{who} {percent(held)} of what is explained"


def _points(claims: Claims, options: ReportSpec) -> list[Paragraph]:
    problem, names, clear = claims.problem, names_of(claims.problem), claims.clear
    total, points = len(claims.drivers), []
    forced = (term for term in problem.terms if term.name in problem.spec.include)
    if said := interaction_sentences(problem, [*(driver.term for driver in clear), *forced]):
        points.append(point("Interactions.", *said))
    unsettled = separated(problem)
    alone = [d for d in clear if not (d.moderated or d.interaction or d.name in unsettled)]
    if sized := next((d for d in alone if d.direction and len(d.term.columns) == 1), None):
        points.append(point("Size of the link.", _held_equal(problem, _size(problem, sized))))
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
        points.append(point("Curved links.", *curves))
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
    return (
        f"{quoted(clip(best))} rather than {quoted(clip(worst))} on {names.quote(driver.name)} "
        f"goes with {_moved(problem, side * size)}" + (widest if len(variable.levels) > 2 else "")
    )
