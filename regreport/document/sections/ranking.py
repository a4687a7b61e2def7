"""The headline and the chart of ranked drivers, which the front page and notebooks share."""

from collections.abc import Sequence

from regreport.document.blocks import Figure
from regreport.document.charts import Axis, Bar, Bars, Tone
from regreport.document.formats import show
from regreport.document.language.bases import base, sample_note
from regreport.document.language.chances import is_linear, what_is_explained
from regreport.document.language.claims import Claims, Driver
from regreport.document.language.direction import end_label, leaning, link
from regreport.document.language.naming import Names, names_of
from regreport.document.language.standing import by_name
from regreport.document.language.wording import (
    agree,
    capital,
    count,
    percent,
    sentences,
    series,
)
from regreport.document.parts import MOST_CHARTED
from regreport.document.sections.caveats import ALLOWANCES, overturned_headline

MOST_NAMED = 3
MOST_TIERS = 2 / 3
"""For each driver. Where nearly every driver has a tier to itself, the order says it all."""
LONGEST_HEADLINE = 130


def fitting(*wordings: str) -> str:
    """The first that is short enough for a headline, or else the last."""
    return next((own for own in wordings if len(own) <= LONGEST_HEADLINE), wordings[-1])


def headline(claims: Claims, named: bool = True) -> str:
    """The strongest statement that the tests support, without the response's name if too long."""
    of = f" of {names_of(claims.problem).response}" * named
    return capital(fitting(_headline(claims, of), _headline(claims, "")))


def _headline(claims: Claims, of: str) -> str:
    names, first = names_of(claims.problem), claims.drivers[0]
    further = "further " if claims.problem.forced.any() else ""
    if not claims.test.testable:
        return f"The drivers{of} cannot be tested"
    if claims.checks.overturn:
        return overturned_headline(claims, of)
    verdict = claims.checks.verdict
    if verdict.failed:
        return f"No {further}driver{of} was found once {ALLOWANCES[verdict.failed]}"
    if not claims.test.passes:
        return f"No {further}driver{of} was found in these data"
    if threat := verdict.doubted.get(first.name):
        if not claims.clear:
            return f"No single {further}driver{of} stands out once {ALLOWANCES[threat]}"
        best = names.quote(claims.clear[0].name)
        return f"{best} leads the {further}drivers{of} that hold up once {ALLOWANCES[threat]}"
    top = names.quote(first.name)
    if len(claims.drivers) == 1:
        part = f"{'a further ' if further else ''}{percent(claims.test.added_r2)}"
        explained = what_is_explained(claims.problem)
        return f"{top} accounts for {part} of the {explained}{of.replace(' of ', ' in ', 1)}"
    undoubted = not any(driver.name in verdict.doubted for driver in claims.leaders)
    if 0 < len(claims.leaders) <= MOST_NAMED and undoubted:
        leaders = claims.leaders
        who = names.listed(driver.name for driver in leaders)
        if len(leaders) > 1 and len(who) > LONGEST_HEADLINE - 30:
            who = f"{top} and {count(len(leaders) - 1, 'other')}"
        if all(driver.clear for driver in leaders):
            return f"{who} {agree(leaders, 'is', 'are')} the strongest {further}" + (
                f"{agree(leaders, 'driver', 'drivers')}{of}"
            )
        largest = agree(leaders, "has the largest share", "have the largest shares")
        return f"{who} {largest} among the {further}drivers{of}"
    rivals, among = claims.rivals, f"among the {further}drivers{of}"
    if not rivals:
        return f"{top} has the largest estimated share {among}"
    if len(rivals) > MOST_NAMED:
        return f"No single {further}driver{of} stands out"
    contest = f"{names.listed(driver.name for driver in (first, *rivals))} vie for first place"
    if len(rivals) > 1 and len(f"{contest} {among}") > LONGEST_HEADLINE:
        contest = f"{top} and {count(len(rivals), 'other')} vie for first place"
    return f"{contest} {among}"


def share_title(claims: Claims) -> str:
    forced = claims.problem.forced.any()
    return f"Share of what the drivers {'add' if forced else 'explain'}"


def surviving_share_title(claims: Claims) -> str:
    """Of the shares that `surviving` gives."""
    within = f", within each {by_name(claims.problem)}" * (claims.checks.overturn == "segments")
    return share_title(claims) + within


def sampling_note(claims: Claims) -> str:
    """Empty if the shares are exact."""
    result = claims.result
    if result.orderings is None:
        return ""
    error = 100 * result.table[f"{claims.measure}_share_error"].fillna(0).max()
    return (
        f"Shares are estimated by sampling, to within {max(error, 0.01):.2f} of a percentage point."
    )


def ranking_figure(claims: Claims, finding: str, most: int = MOST_CHARTED) -> Figure:
    names, shown = names_of(claims.problem), claims.drivers[:most]
    tiered = claims.test.passes and 1 < len({driver.tier for driver in shown}) <= max(
        2, MOST_TIERS * len(shown)
    )
    bars = tuple(
        Bar(
            label=names.short[driver.name],
            value=driver.share,
            low=driver.low,
            high=driver.high,
            tone=tone_of(driver),
            group=f"Tier {driver.tier}" if tiered else None,
        )
        for driver in shown
    )
    rest = claims.drivers[most:]
    note = sentences(
        claims.resampled and f"Lines are {claims.problem.confidence} intervals.",
        claims.resampled and is_linear(claims.problem) and sample_note(claims.problem, "They"),
        not is_linear(claims.problem) and sample_note(claims.problem, "The shares"),
        tiered and "Drivers in one tier cannot be told apart; neighbouring tiers may overlap.",
        bool(rest)
        and f"Not shown: {count(len(rest), 'other driver')}, with "
        f"{percent(sum(driver.share for driver in rest))} in all.",
        claims.measure == "theil_adjusted"
        and "Shares are adjusted for what many categories or columns earn by chance.",
        sampling_note(claims),
        _reading_note(claims, shown, names),
    )
    values = (f"{names.short[driver.name]} {show(driver.share, 'percent')}" for driver in shown)
    return Figure(
        finding=finding,
        title=share_title(claims) + claims.sampled,
        alt=f"Bar chart of the drivers’ shares: {series(values, 6)}.",
        chart=Bars(bars=bars, axis=Axis(format="percent1"), legend=_legend(claims, shown)),
        base=base(claims.problem),
        note=note or None,
    )


def tone_of(driver: Driver) -> Tone:
    unsigned = driver.categorical or driver.curved or driver.interaction
    if not driver.clear or not (driver.direction or unsigned):
        return "muted"
    return "accent" if driver.direction < 0 else "main"


def _legend(claims: Claims, shown: Sequence[Driver]) -> dict[Tone, str]:
    response = claims.problem.response
    main = [driver for driver in shown if tone_of(driver) == "main"]
    kinds = [
        any(driver.direction for driver in main) and link(response, 1),
        any(driver.curved for driver in main) and "a curved link",
        any(driver.categorical for driver in main) and "categories differ",
        any(driver.interaction for driver in main) and "an interaction",
    ]
    unsigned = any(driver.clear and tone_of(driver) == "muted" for driver in shown)
    said = [kind for kind in kinds if kind] or [link(response, 1)]
    return {
        "main": capital(", or ".join(said)) if len(said) < 3 else "Clear link",
        "accent": link(response, -1),
        "muted": "No clear link of its own" + (", or no clear direction" if unsigned else ""),
    }


def _reading_note(claims: Claims, shown: Sequence[Driver], names: Names) -> str:
    """What "more" means where the codes run the other way."""
    signed = [own for driver in shown for own in driver.term.variables]
    signed = [own for own in signed if not (own.levels or own.curved or own.parents)]
    turned = {own.name: end_label(own) for own in signed if leaning(own.scale) < 0}
    if not turned:
        return ""
    ends = series(dict.fromkeys(filter(None, turned.values())), 3, "or") or "the lowest number"
    where = "" if len(turned) == len(signed) else f" for {names.listed(turned, 2)}"
    return f"Direction follows the good end: {ends} counts as high{where}, though its code is low."
