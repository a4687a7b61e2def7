"""The focus against its competitors on each driver, and the priorities that follow."""

from statistics import fmean
from typing import NamedTuple

from regreport.document.blocks import Figure
from regreport.document.charts import Axis, Bar, Bars, Guide, Scatter, Tone
from regreport.document.formats import Format
from regreport.document.language.claims import Claims, Driver
from regreport.document.language.naming import names_of
from regreport.document.language.standing import (
    Standing,
    change_format,
    change_size,
    change_unit,
    in_points,
    is_real,
    standing_of,
)
from regreport.document.language.wording import agree, capital, number, portion, sentences
from regreport.document.parts import MOST_CHARTED, finite, intervals_note
from regreport.document.sections import Draft, NotApplicable, NotAsked
from regreport.document.sections.ranking import (
    fitting,
    sampling_note,
    surviving_share_title,
)
from regreport.document.sections.shared_scale import ranked_claims, shared_scale
from regreport.spec import ReportSpec
from regreport.stats.analyses.scored import Scored
from regreport.stats.problem import Problem

CORNERS = ("Close the gap first", "Protect the lead", "Lower priority", "Maintain")
NEUTRAL_CORNERS = (
    "Matters more, behind",
    "Matters more, ahead",
    "Matters less, behind",
    "Matters less, ahead",
)


class DriverGap(NamedTuple):
    """The focus's score less its competitors', turned so that more is to its advantage."""

    driver: Driver
    item: Scored
    lead: float
    low: float | None
    high: float | None
    real: bool
    opposed: bool
    """Whether less of it goes with a better result."""

    @property
    def tone(self) -> Tone:
        return "muted" if not self.real else "main" if self.lead > 0 else "accent"


class Competition(NamedTuple):
    standing: Standing
    claims: Claims
    gaps: list[DriverGap]
    """Of the drivers that share a scale, in order of importance."""

    @property
    def own(self) -> str:
        return self.standing.segment(str(self.standing.focus))

    @property
    def mean_share(self) -> float:
        return fmean(gap.driver.share for gap in self.gaps)

    def major(self, side: int) -> list[DriverGap]:
        """Those that matter more than average, and on which the focus leads (1) or trails (-1)."""
        return [
            gap
            for gap in self.gaps[:MOST_CHARTED]
            if gap.real and gap.lead * side > 0 and gap.driver.share > self.mean_share
            if gap.driver.clear and gap.driver.direction
        ]

    def label(self, gap: DriverGap) -> str:
        return self.standing.label(gap.item) + " (less is better)" * gap.opposed

    def listed(self, gaps: list[DriverGap], most: int = 3) -> str:
        return names_of(self.claims.problem).listed((gap.driver.name for gap in gaps), most)


def competition(problem: Problem, options: ReportSpec) -> Competition:
    if options.focus is None:
        raise NotAsked("No focus was named, to be compared with its competitors.")
    standing, members = standing_of(problem, options), shared_scale(problem)[1]
    claims, items = (
        ranked_claims(problem, options),
        {own.name: own for own in standing.result.items},
    )
    if "gap_p" not in standing.overall or standing.overall["gap_p"].isna().all():
        raise NotApplicable("The focus or its competitors have too few cases to be compared.")
    gaps = []
    for driver in claims.drivers:
        if driver.name in members and len(driver.term.variables) == 1:
            item = items[driver.term.variables[0].name]
            row = standing.overall.loc[item.name]
            if finite(float(row["gap"])) is None:  # the focus or its competitors were never asked
                continue
            opposed = claims.aim_known and driver.clear and driver.direction < 0
            side = item.better * (-1 if opposed else 1)
            low, high = sorted(finite(side * row[end]) for end in ("gap_low", "gap_high"))
            real = is_real(row, "gap", standing.result)
            gaps.append(DriverGap(driver, item, side * row["gap"], low, high, real, opposed))
    if not gaps:
        raise NotApplicable("Groups of drivers have no one score to compare.")
    return Competition(standing, claims, gaps)


def write(problem: Problem, options: ReportSpec) -> Draft:
    found = competition(problem, options)
    shown, item = found.gaps[:MOST_CHARTED], found.gaps[0].item
    headline = fitting(
        *(capital(found.standing.over_all_waves(_sides(found, most))) for most in (3, 2, 0))
    )
    bars = tuple(
        Bar(
            label=found.label(gap),
            value=in_points(item, gap.lead),
            low=gap.low and in_points(item, gap.low),
            high=gap.high and in_points(item, gap.high),
            tone=gap.tone,
        )
        for gap in shown
    )
    figure = Figure(
        finding=headline,
        title=f"{_lead_title(found)}, with the most important driver first",
        alt=f"Bar chart of the lead of {found.own} on each driver. {headline}.",
        chart=Bars(bars=bars, axis=Axis(format=_format(item)), legend=_LEGEND),
        base=found.standing.base(of_focus=True),
        note=sentences(intervals_note(problem, bars), *_left_off(found)),
    )
    return Draft(headline, [figure])


_LEGEND: dict[Tone, str] = {"main": "Ahead", "accent": "Behind", "muted": "No clear gap"}


def _sides(found: Competition, most: int) -> str:
    """Each side's drivers by name if there are no more than `most`, and otherwise counted."""
    sides = [[gap for gap in found.gaps if gap.tone == tone] for tone in ("accent", "main")]
    behind, ahead = (
        found.listed(own) if len(own) <= most else portion(len(own), len(found.gaps), "driver")
        for own in sides
    )
    if min(map(len, sides)) > most:  # "of the nine drivers" is said once
        ahead = number(len(sides[1]))
    if behind and ahead:
        return f"{found.own} trails its competitors on {behind}, and leads on {ahead}"
    if behind or ahead:
        verb, never = ("trails", "leads") if behind else ("leads", "trails")
        return f"{found.own} {verb} its competitors on {behind or ahead}, and {never} on none"
    return f"{found.own} has no clear gap to its competitors on any driver"


def priority_map(found: Competition) -> Draft:
    """Importance against the gap."""
    shown, item = found.gaps[:MOST_CHARTED], found.gaps[0].item
    headline = priority_in_words(found)
    leads = tuple(in_points(item, gap.lead) for gap in shown)
    reach = max(abs(in_points(item, end or 0)) for gap in shown for end in (gap.low, gap.high))
    tones = tuple(
        gap.tone if gap.driver.clear and gap.driver.direction else "muted" for gap in shown
    )
    chart = Scatter(
        x=leads,
        y=tuple(gap.driver.share for gap in shown),
        x_axis=Axis(
            title=sentences(_lead_title(found), found.standing.span),
            format=_format(item),
            covers=(-reach / 2, reach / 2),
        ),
        y_axis=Axis(title=surviving_share_title(found.claims), format="percent"),
        labels=tuple(map(found.label, shown)),
        tones=tones,
        guides=(Guide(axis="x", at=0), Guide(axis="y", at=found.mean_share)),
        corners=CORNERS if found.claims.aim_known else NEUTRAL_CORNERS,
    )
    figure = Figure(
        finding=headline,
        title="Priority map: importance against the gap to competitors",
        alt=f"Scatter of {len(shown)} drivers by gap and share. {headline}.",
        chart=chart,
        base=found.standing.base(of_focus=True),
        note=sentences(
            "The line across is the drivers’ mean share.",
            "muted" in tones and "A grey point has no clear gap, or no clear link.",
            *_left_off(found),
            sampling_note(found.claims),
        ),
    )
    return Draft(headline, [figure])


def priority_in_words(found: Competition) -> str:
    for side, template in (
        (-1, "{drivers} {matter} more than average, and {own} is behind there"),
        (1, "{drivers} {matter} more than average, and {own} has a lead there to protect"),
    ):
        if gaps := found.major(side):
            drivers, matter = capital(found.listed(gaps, 2)), agree(gaps, "matters", "matter")
            return template.format(drivers=drivers, matter=matter, own=found.own)
    return f"{capital(found.own)} has no clear gap on the drivers that matter most"


def shortfall(found: Competition, gap: DriverGap) -> str:
    size = change_size(gap.item, gap.lead)
    return sentences(f"{found.own} trails its competitors there by {size}", found.standing.span)


def _format(item: Scored) -> Format:
    return "signed" if item.is_fraction else change_format(item)


def _lead_title(found: Competition) -> str:
    return f"Lead of {found.own} over its competitors, in {change_unit(found.gaps[0].item)}"


def _left_off(found: Competition) -> list[str | bool]:
    charted = {gap.driver.name for gap in found.gaps}
    absent = [driver.name for driver in found.claims.drivers if driver.name not in charted]
    return [
        len(found.gaps) > MOST_CHARTED and f"The top {MOST_CHARTED} drivers are shown.",
        bool(absent)
        and f"Not compared, and left off: {names_of(found.claims.problem).listed(absent, 3)}.",
    ]
