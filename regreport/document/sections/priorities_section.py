"""Importance against current performance, for the drivers that share a scale."""

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from regreport.data.terms import Scale
from regreport.document.blocks import Figure
from regreport.document.charts import Axis, Guide, Scatter
from regreport.document.language.claims import Claims, Driver, claims_for, measure_of
from regreport.document.language.direction import end_label, leaning, outcome
from regreport.document.language.naming import Names, names_of
from regreport.document.language.wording import agree, count, quoted, series
from regreport.document.parts import MOST_CHARTED, figure, remarks
from regreport.document.sections import Draft, NotApplicable
from regreport.document.sections.ranking import (
    LONGEST_HEADLINE,
    sampling_note,
    share_title,
    tone_of,
)
from regreport.errors import UndefinedError
from regreport.spec import ReportSpec
from regreport.stats.analyses.claim_tests import mean_rating, rating_margin
from regreport.stats.problem import Problem

FEWEST_POINTS = 3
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
YES_NO = MapWords.neutral("less common", "about as common as the rest", "more common")


class MapPoint(NamedTuple):
    driver: Driver
    score: float
    """The mean, turned round where need be so that all the drivers run the same way."""
    error: float
    """The standard error of that mean."""
    opposed: bool
    """Whether it is turned round because its link is clearly negative."""


def write(problem: Problem, options: ReportSpec) -> Draft:
    if problem.source is None:
        raise NotApplicable("A correlation matrix has no average ratings to map.")
    scale, members = _battery(problem)
    try:
        claims = claims_for(problem, measure_of(problem, options))
    except UndefinedError as error:
        raise NotApplicable(error.reason) from None
    if not claims.test.testable:
        raise NotApplicable("The drivers cannot be tested, so no priorities are set.")
    if not claims.test.passes:
        raise NotApplicable("The overall test found no drivers to set priorities among.")
    drivers = [driver for driver in claims.drivers if driver.name in members]
    links = [driver.direction for driver in drivers if driver.clear]
    # Mostly negative links suggest a response to be lowered, such as churn, unless told otherwise.
    stated = problem.response.name in problem.spec.good_end
    aim_known, reversing = stated or sum(links) >= 0, stated or 1 in links
    scales = [problem.response.scale, *(v.scale for d in drivers for v in d.term.variables)]
    understood = all(own.good_end for own in scales if own)
    reading = YES_NO if _yes_no(scale) else ADVICE if aim_known and understood else UNJUDGED
    places = [_place(problem, driver, scale, reversing) for driver in drivers]
    centre = fmean(place.score for place in places), fmean(driver.share for driver in drivers)

    names = names_of(problem)
    major = [
        place
        for place in places[:MOST_CHARTED]
        if place.driver.share > centre[1] and tone_of(place.driver) != "muted"
    ]
    band = _band(problem, major or places, scale)

    sides: dict[str, list[str]] = {reading.low: [], reading.middle: [], reading.high: []}
    for place in major:
        gap = place.score - centre[0]
        side = reading.middle if abs(gap) <= band else (reading.low, reading.high)[gap > 0]
        sides[side].append(quoted(_label(place, names)))
    headline = "No driver stands out as a priority"
    found = [(own, side) for side, own in sides.items() if own]
    if found:
        headline = _standing(*found[0], most=3)
        headline = headline if len(headline) <= LONGEST_HEADLINE else _standing(*found[0], most=2)
    points = [f"{said}." for own in found if (said := _standing(*own, most=6)) != headline]
    if reading is ADVICE:
        aim = f"If the aim is {outcome(problem.response, 1)} on {names.response}"
        points.append(
            f"{aim}, the top left is where to look first."
            if sides[reading.low]
            else "No driver with a clear link and direction lies in the top left."
        )
    exhibit = _figure(claims, places, scale, centre, band, reading, headline)
    return Draft(headline, [exhibit, *remarks(points)])


def _band(problem: Problem, judged: list[MapPoint], scale: Scale) -> float:
    """How far from the average a score is still about average. One width, so it can be drawn."""
    margin = rating_margin(problem, max(place.error for place in judged), len(judged))
    return max(margin, LEAST_GAP * (scale.high - scale.low))


def _standing(drivers: list[str], side: str, most: int) -> str:
    matter, are = agree(drivers, "matters", "matter"), agree(drivers, "is", "are")
    joiner = "but" if side == ADVICE.low else "and"
    return f"{series(drivers, most)} {matter} more than average {joiner} {are} {side}"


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
    origin = scale.low if _yes_no(scale) else 0
    middle = centre[0] - origin
    chart = Scatter(
        x=tuple(place.score - origin for place in shown),
        y=tuple(place.driver.share for place in shown),
        x_axis=Axis(
            title=_axis_title(scale, places),
            format="percent" if _yes_no(scale) else "number",
            covers=(middle - 2 * band, middle + 2 * band),
        ),
        y_axis=Axis(title=share_title(claims), format="percent"),
        labels=tuple(_label(place, names) for place in shown),
        tones=tuple(tone_of(place.driver) for place in shown),
        guides=(
            Guide(axis="x", at=middle - band),
            Guide(axis="x", at=middle + band),
            Guide(axis="y", at=centre[1]),
        ),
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
        f"Between the two upright lines a driver is {reading.middle}: its gap is small, or "
        "could be chance.",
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


def _battery(problem: Problem) -> tuple[Scale, set[str]]:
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
        raise NotApplicable("A priority map needs at least three drivers rated on one scale.")
    (low, high), members = max(large, key=lambda item: (item[0][1] - item[0][0] > 1, len(item[1])))
    return Scale(low, high), members


def _place(problem: Problem, driver: Driver, scale: Scale, reversing: bool) -> MapPoint:
    mean, error = mean_rating(problem, driver.name)
    # A yes-or-no map gives no advice, and "more common" must mean just that.
    opposed = reversing and driver.clear and driver.direction < 0 and not _yes_no(scale)
    turned = (leaning(driver.term.variables[0].scale) < 0) != opposed
    return MapPoint(driver, scale.low + scale.high - mean if turned else mean, error, opposed)


def _yes_no(scale: Scale) -> bool:
    return scale.high - scale.low == 1


def _axis_title(scale: Scale, places: list[MapPoint]) -> str:
    variables = [variable for place in places for variable in place.driver.term.variables]
    tops = {end_label(variable) for variable in variables}
    top = tops.pop() if len(tops) == 1 else None
    if _yes_no(scale):
        return f"Cases with {top}" if top else "Cases to which it applies"
    turned = any(leaning(variable.scale) < 0 for variable in variables)
    title = f"Average rating, {scale.low:g} to {scale.high:g}"
    if top:
        return f"{title} ({'scored so that ' if turned else ''}{scale.high:g} = {top})"
    return f"{title}{' (scored so that high means more)' if turned else ''}"
