"""The first page: what was found, how far to trust it, and on what base."""

from contextlib import suppress
from itertools import accumulate

from regreport.document.blocks import Block, KeyFigure, KeyFigures
from regreport.document.formats import Format
from regreport.document.language.bases import base, is_discounted, rows_noun
from regreport.document.language.chances import (
    is_linear,
    what_is_explained,
)
from regreport.document.language.claims import (
    Claims,
    claims_for,
    measure_of,
)
from regreport.document.language.naming import names_of
from regreport.document.language.standing import is_real
from regreport.document.language.wording import (
    agree,
    capital,
    count,
    number,
    percent,
    sentences,
    unbroken,
)
from regreport.document.parts import key_figure, remarks, small, warnings
from regreport.document.sections import Draft
from regreport.document.sections.caveats import (
    ALLOWANCES,
    FINDING_KINDS,
    both_shares,
    curve_figures,
    within_segments_in_words,
)
from regreport.document.sections.driver_remarks import driver_remarks
from regreport.document.sections.ranking import fitting, headline, ranking_figure
from regreport.document.sections.summary import (
    first_step,
    response_again,
    standing_figures,
    standing_if_any,
    summary,
    why_no_standing,
)
from regreport.errors import UndefinedError
from regreport.spec import ReportSpec
from regreport.stats.analyses.audit import audit, respondent_count
from regreport.stats.analyses.claim_tests import (
    is_overfitted,
    is_too_well_separated,
)
from regreport.stats.analyses.fit import fit
from regreport.stats.problem import Problem

MOST_WARNINGS = 5
MOST_FIGURES = 5
UNSOUND_FIT = ("not_converged", "separation", "rare_event")
"""Kinds of finding that always have a place on the page."""
LOW_R2 = 0.1
LEADING_SHARES = {
    "influence": "Largest share, unusual cases aside",
    "curve": "Largest share, as a curve",
    "segments": "Largest share within groups",
}
CAUTION = (
    "These are associations in the data. They suggest where to look, and do not prove that "
    "changing a driver would change the result."
)
NO_FIRST_STEP = (
    "Set no priorities from these data. This does not show that there is no link: a weak one can "
    "be missed in a sample of this size. More cases, or other questions, may find one."
)


def write(problem: Problem, options: ReportSpec) -> Draft:
    try:
        claims = claims_for(problem, measure_of(problem, options))
    except UndefinedError as error:
        return _unranked(problem, options, error.reason)
    if not claims.test.testable and is_too_well_separated(problem):
        return _unranked(
            problem,
            options,
            next(f.text for f in audit(problem).findings if f.kind == "separation"),
        )
    if not claims.test.testable:
        return _unranked(
            problem, options, "The design leaves too little information to test the model."
        )
    if claims.checks.overturn:
        return _overturned(claims, options)
    blocks: list[Block] = [
        summary(problem, options, _what_matters(claims), first_step(claims, options))
        if claims.test.passes
        else summary(problem, options, _nothing_found(claims), NO_FIRST_STEP),
        _figure_row(problem, options, _key_figures(claims)),
        *_warnings(problem, options),
    ]
    if not claims.test.passes:
        advice = (
            "The appendix has the full tables, whose shares and selected models may reflect "
            "nothing but chance."
        )
        return Draft(
            _headline(claims, options),
            [*blocks, *curve_figures(claims), small(advice, base(problem))],
        )
    single = len(claims.drivers) == 1
    chart = [] if single else [ranking_figure(claims, _concentration(claims))]
    ending = [*remarks(driver_remarks(claims, options)), small(CAUTION, single and base(problem))]
    return Draft(_headline(claims, options), [*blocks, *chart, *curve_figures(claims), *ending])


def _headline(claims: Claims, options: ReportSpec) -> str:
    """A real change in the latest wave is news, so it comes first if there is room."""
    standing = standing_if_any(claims.problem, options)
    if standing and standing.has_trend and is_real(standing.latest, "change", standing.result):
        both = f"{capital(standing.movement())}. {headline(claims, named=False)}"
        return fitting(both, headline(claims))
    return headline(claims)


def _figure_row(problem: Problem, options: ReportSpec, figures: list[KeyFigure]) -> KeyFigures:
    """The response's level first, and the base last."""
    standing = standing_if_any(problem, options)
    levels = standing_figures(standing) if standing else []
    return KeyFigures(items=(*[*levels, *figures][: MOST_FIGURES - 1], _base_figure(problem)))


def _overturned(claims: Claims, options: ReportSpec) -> Draft:
    """The check's finding opens the page, and both sets of shares take the ranking's place."""
    problem, overturn, shift = claims.problem, claims.checks.overturn, claims.checks.shift
    assert overturn is not None and shift is not None
    found = next(f for f in audit(problem).findings if f.kind == FINDING_KINDS[overturn])
    figures: list[KeyFigure] = []
    names = names_of(problem)
    if shift.leader and len(shift.after) > 1:
        share, label = shift.after[shift.leader], LEADING_SHARES[overturn]
        figures.insert(0, key_figure(label, share, "percent", names.short[shift.leader]))
    if overturn == "segments":
        figures.insert(0, _key_figures(claims)[0])
    else:
        r2 = fit(shift.refit, shift.refit.names, True).criteria["r2"]
        label = f"{capital(what_is_explained(problem))} explained"
        detail = f"{percent(claims.test.r2)} in the appendix’s tables"
        figures.insert(0, key_figure(label, r2, "percent", detail))
    exhibits = [*curve_figures(claims), *both_shares(claims)][:: 1 if overturn == "curve" else -1]
    said = within_segments_in_words(claims) if overturn == "segments" else names.said(found)
    blocks = [
        summary(problem, options, said, first_step(claims, options)),
        _figure_row(problem, options, figures),
        *_warnings(problem, options, said=found.text),
        *exhibits,
        small(CAUTION, not exhibits and base(problem)),
    ]
    return Draft(_headline(claims, options), blocks)


def _unranked(problem: Problem, options: ReportSpec, reason: str) -> Draft:
    predictors = key_figure("Predictors", len(problem.terms), "count")
    blocks = [
        summary(problem, options, names_of(problem).said(reason)),
        _figure_row(problem, options, [predictors]),
        *_warnings(problem, options, said=reason),
        small("The appendix has the results that do exist.", base(problem)),
    ]
    response = names_of(problem).response
    with suppress(UndefinedError):
        if problem.model.fits_exactly(problem.names, True):
            return Draft(f"The predictors give {response} exactly, so there is no ranking", blocks)
    return Draft(f"The drivers of {response} cannot be ranked", blocks)


def _allowing_for(problem: Problem) -> str:
    return names_of(problem).listed(problem.named(problem.forced), 3)


def _what_matters(claims: Claims) -> str:
    problem, test, total = claims.problem, claims.test, len(claims.drivers)
    names = names_of(problem)
    explained = f"the {what_is_explained(problem)} in {response_again(names)}"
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
    weak = (
        test.r2 < LOW_R2 and f"Most of what moves {response_again(names)} lies outside these data."
    )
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
    explained = f"the {what_is_explained(problem)} in {response_again(names)}"
    who = names.quote(claims.drivers[0].name) if total == 1 else f"the {count(total, 'predictor')}"
    opening = f"after allowing for {_allowing_for(problem)}, " if problem.forced.any() else ""
    failed = claims.checks.verdict.failed
    once = f" once {ALLOWANCES[failed]}" if failed else ""
    return (
        f"{capital(opening + who)} {agree(total, 'accounts', 'together account')} for "
        f"{percent(test.added_r2)} of {explained}, which chance alone could "
        f"give{once}." + agree(total, "", " A ranking would not be reliable, so none is shown.")
    )


def _key_figures(claims: Claims) -> list[KeyFigure]:
    problem, test, first = claims.problem, claims.test, claims.drivers[0]
    explained = key_figure(
        f"{capital(what_is_explained(problem))} explained",
        test.r2,
        "percent" if 0.01 <= test.r2 < 0.99 else "percent1",
        "controls included" if problem.forced.any() else "by the drivers together",
    )
    if not test.passes or len(claims.drivers) == 1:
        verdict = "more than chance" if test.passes else "could be chance"
        return [explained.model_copy(update={"detail": verdict})]
    format: Format = "percent" if first.share < 0.99 else "percent1"
    largest = key_figure("Largest share", first.share, format, names_of(problem).short[first.name])
    tested = f"of {len(claims.drivers)} tested"
    clear = key_figure("Drivers with a clear link", len(claims.clear), "count", tested)
    return [explained, largest, clear]


def _base_figure(problem: Problem) -> KeyFigure:
    checked, cases, rows = audit(problem), problem.sampling.cases, rows_noun(problem)
    details = []
    if checked.rows_used < checked.rows_read:
        used = f"{checked.rows_used:,} of " if checked.rows_used != cases else "of "
        details.append(f"{used}{checked.rows_read:,} {rows} read")
    if is_discounted(problem):
        details.append(unbroken(f"effective base {problem.n:,.0f}"))
    if people := respondent_count(problem):
        if checked.rows_used == cases:
            details = [f"{cases:,} {rows}", *details[cases < checked.rows_read :]]
        return key_figure("Respondents", people, "count", "; ".join(details))
    if problem.sampling.clusters not in (None, cases):
        details.insert(0, f"in {problem.sampling.clusters:,} groups")
    whole = "from a correlation matrix" if problem.source is None else "no row left out"
    return key_figure("Cases analysed", cases, "count", "; ".join(details) or whole)


def _warnings(problem: Problem, options: ReportSpec, said: str = "") -> list[Block]:
    grave = [f for f in audit(problem).findings if f.severity != "note" and f.text != said]
    grave.sort(key=lambda finding: finding.kind not in UNSOUND_FIT)
    shown = max(MOST_WARNINGS, sum(f.severity == "serious" or f.kind in UNSOUND_FIT for f in grave))
    texts = [names_of(problem).said(finding) for finding in grave]
    if len(texts) > shown + 1:
        texts[shown:] = [f"The audit of the data has {number(len(texts) - shown)} more warnings."]
    return warnings(
        "Before you rely on this", [*filter(None, [why_no_standing(problem, options)]), *texts]
    )


def _concentration(claims: Claims) -> str:
    """How few drivers hold most of the total."""
    shares = [driver.share for driver in claims.drivers]
    if len(set(map(percent, shares))) == 1:
        return "The drivers hold about equal shares of what is explained"
    top, held = next(pair for pair in enumerate(accumulate(shares), 1) if pair[1] > 0.5)
    named = names_of(claims.problem).listed((driver.name for driver in claims.drivers[:top]), 3)
    ending = f"{agree(top, 'holds', 'hold')} {percent(held)} of what is explained"
    counted = f"The top {agree(top, 'driver', f'{number(top)} drivers')}"
    return fitting(f"{capital(named)} {ending}", f"{counted} {ending}")
