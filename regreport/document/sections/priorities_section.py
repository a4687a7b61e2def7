"""Importance against current performance, for the drivers that share a scale."""

from functools import partial
from statistics import fmean
from typing import NamedTuple

from regreport.data.terms import Scale
from regreport.document.blocks import Figure
from regreport.document.charts import Axis, Guide, Scatter
from regreport.document.language.claims import Claims, Driver
from regreport.document.language.direction import end_label, leaning, outcome
from regreport.document.language.naming import Names, names_of
from regreport.document.language.standing import Standing, standing_of
from regreport.document.language.wording import agree, capital, count, percent, quoted, series
from regreport.document.parts import MOST_CHARTED, figure, finite, remarks
from regreport.document.sections import Draft, NotApplicable
from regreport.document.sections.competitors_section import competition, priority_map
from regreport.document.sections.ranking import (
    fitting,
    sampling_note,
    surviving_share_title,
    tone_of,
)
from regreport.document.sections.shared_scale import ranked_claims, shared_scale
from regreport.spec import ReportSpec
from regreport.stats.analyses.claim_tests import rating_margin
from regreport.stats.problem import Problem

LEAST_GAP = 1 / 40
"""The part of a scale within which a rating is about average, however large the sample."""


class MapWords(NamedTuple):
    """The words for the map's left, middle and right, and its corners."""

    low: str
    middle: str
    high: str
    corners: tuple[str, str, str, str]

    @classmethod
    def neutral(cls, low: str, middle: str, high: str) -> "MapWords":
        top, foot = (f"Matters {how_much}, " for how_much in ("more", "less"))
        return cls(low, middle, high, (top + low, top + high, foot + low, foot + high))


ADVICE = MapWords(
    "rated below average",
    "rated about average",
    "rated above average",
    ("Improve first", "Protect", "Lower priority", "Maintain"),
)
# These maps give no advice, because the better end is unknown: most links are negative, or the
# labels do not show which end is the top, or the drivers are yes-or-no questions.
UNJUDGED = MapWords.neutral("rated lower", "rated about average", "rated higher")
YES_NO = MapWords.neutral("less common", "of average frequency", "more common")


class MapPoint(NamedTuple):
    driver: Driver
    score: float
    """The mean, turned round where need be so that all the drivers run the same way."""
    error: float
    """The standard error of that mean."""
    opposed: bool
    """Whether it is turned round because its link is clearly negative."""


class Priorities(NamedTuple):
    draft: Draft
    first: list[Driver]
    """Those that the map says to improve first."""


def write(problem: Problem, options: ReportSpec) -> Draft:
    return priorities(problem, options).draft


def priorities(problem: Problem, options: ReportSpec) -> Priorities:
    if problem.source is None:
        raise NotApplicable("A correlation matrix has no average ratings to map.")
    if options.focus is not None:
        found = competition(problem, options)
        return Priorities(
            priority_map(found), [gap.driver for gap in found.major(-1) if found.claims.aim_known]
        )
    (scale, members), claims = shared_scale(problem), ranked_claims(problem, options)
    drivers = [driver for driver in claims.drivers if driver.name in members]
    links = [driver.direction for driver in drivers if driver.clear]
    reversing = problem.response.name in problem.spec.good_end or 1 in links
    understood = all(v.scale and v.scale.good_end for d in drivers for v in d.term.variables)
    reading = YES_NO if scale.binary else ADVICE if claims.aim_known and understood else UNJUDGED
    standing = standing_of(problem, options)
    places = [_place(standing, driver, scale, reversing) for driver in drivers]
    centre = fmean(place.score for place in places), fmean(driver.share for driver in drivers)
    major = [
        place
        for place in places[:MOST_CHARTED]
        if place.driver.share > centre[1] and tone_of(place.driver) != "muted"
    ]
    band = _band(problem, major or places, scale)

    sides: dict[str, list[MapPoint]] = {reading.low: [], reading.high: [], reading.middle: []}
    for place in major:
        gap = place.score - centre[0]
        side = reading.middle if abs(gap) <= band else (reading.low, reading.high)[gap > 0]
        sides[side].append(place)
    names, headline = names_of(problem), "No driver stands out as a priority"
    said = [partial(_standing, names, own, side, reading) for side, own in sides.items() if own]
    if said:
        headline = fitting(said[0](3), said[0](2))
    points = [f"{words}." for own in said if (words := own(6)) != headline]
    if reading is ADVICE:
        aim = f"If the aim is {outcome(problem.response, 1)} on {names.response}"
        points.append(
            f"{aim}, the top left has the weak spots."
            if sides[reading.low]
            else "No driver that clearly matters lies in the top left, so none is a weak spot."
        )
    exhibit = _figure(claims, places, scale, centre, band, reading, headline)
    first = [place.driver for place in sides[reading.low] if reading is ADVICE]
    return Priorities(Draft(headline, [exhibit, *remarks(points)]), first)


def _band(problem: Problem, judged: list[MapPoint], scale: Scale) -> float:
    """How far from the average a score is still about average. One width, so it can be drawn."""
    margin = rating_margin(problem, max(place.error for place in judged), len(judged))
    return max(margin, LEAST_GAP * (scale.high - scale.low))


def _standing(names: Names, places: list[MapPoint], side: str, reading: MapWords, most: int) -> str:
    drivers = names.listed((own.driver.name for own in places), most)
    if any(own.opposed for own in places):
        drivers = series((quoted(_label(own, names)) for own in places), most)
    opening = f"{capital(drivers)} {agree(places, 'matters', 'matter')} more than average"
    if reading is YES_NO:
        rates = sorted(place.score for place in places)
        span = " to ".join(dict.fromkeys(map(percent, (rates[0], rates[-1]))))
        only = "only " * (side == reading.low)
        return f"{opening}, and {agree(places, 'applies', 'apply')} to {only}{span} of cases"
    joiner = "but" if side == ADVICE.low else "and"
    return f"{opening} {joiner} {agree(places, 'is', 'are')} {side}"


def _figure(
    claims: Claims,
    places: list[MapPoint],
    scale: Scale,
    centre: tuple[float, float],
    band: float,
    reading: MapWords,
    finding: str,
) -> Figure:
    names, shown = names_of(claims.problem), places[:MOST_CHARTED]
    middle = centre[0]
    chart = Scatter(
        x=tuple(place.score for place in shown),
        y=tuple(place.driver.share for place in shown),
        x_axis=Axis(
            title=_axis_title(scale, places),
            format="percent" if scale.binary else "number",
            covers=(middle - 2 * band, middle + 2 * band),
        ),
        y_axis=Axis(title=surviving_share_title(claims), format="percent"),
        labels=tuple(_label(place, names) for place in shown),
        tones=tuple(tone_of(place.driver) for place in shown),
        guides=(Guide(axis="x", at=middle, margin=band), Guide(axis="y", at=centre[1])),
        corners=reading.corners,
    )
    opposed = [place.driver.name for place in places if place.opposed]
    mapped = {place.driver.name for place in places}
    bent = [d.name for d in claims.drivers if any(v.basis for v in d.term.variables)]
    joint = [driver.name for driver in claims.drivers if driver.interaction]
    absent = [d.name for d in claims.drivers if d.name not in {*mapped, *bent, *joint}]
    return figure(
        claims.problem,
        "Priority map: importance against current performance",
        chart,
        finding,
        f"Scatter of {len(shown)} drivers by average score and share",
        f"In the shaded band a driver is {reading.middle}: its gap is small, or could be chance.",
        f"The line across is the mean share of the {count(len(places), 'driver')} on this scale.",
        "muted" in (chart.tones or ()) and "Grey points have no clear link or direction.",
        bool(opposed)
        and f"{names.listed(opposed, 3)} {agree(opposed, 'has', 'each have')} a negative link, so "
        f"{agree(opposed, 'its scale is', 'their scales are')} reversed.",
        len(places) > len(shown) and f"The top {len(shown)} are shown.",
        bool(absent) and f"Not on this scale, and left off: {names.listed(absent, 3)}.",
        bool(bent) and f"Curved or logged, and left off: {names.listed(bent, 3)}.",
        bool(joint)
        and f"Interactions have shares of their own, and are left off: {names.listed(joint, 3)}.",
        sampling_note(claims),
    )


def _label(place: MapPoint, names: Names) -> str:
    return names.short[place.driver.name] + (" (reversed)" if place.opposed else "")


def _place(standing: Standing, driver: Driver, scale: Scale, reversing: bool) -> MapPoint:
    items = [item for item in standing.result.items if item.term == driver.name]
    scores, errors = (
        [standing.overall.at[item.name, column] for item in items]
        for column in ("score", "std_error")
    )
    # A yes-or-no map gives no advice, and "more common" must mean just that.
    opposed = reversing and driver.clear and driver.direction < 0 and not scale.binary
    mean, ends = fmean(scores), 1 if scale.binary else scale.low + scale.high
    turned = (items[0].better < 0) != opposed
    error = fmean(finite(error) or 0 for error in errors)
    return MapPoint(driver, ends - mean if turned else mean, error, opposed)


def _axis_title(scale: Scale, places: list[MapPoint]) -> str:
    variables = [variable for place in places for variable in place.driver.term.variables]
    tops = {end_label(variable) for variable in variables}
    top = tops.pop() if len(tops) == 1 else None
    if scale.binary:
        return f"Cases with {top}" if top else "Cases to which it applies"
    turned = any(leaning(variable.scale) < 0 for variable in variables)
    title = f"Average rating, {scale.low:g} to {scale.high:g}"
    if top:
        return f"{title} ({'scored so that ' if turned else ''}{scale.high:g} = {top})"
    return f"{title}{' (scored so that high means more)' if turned else ''}"
