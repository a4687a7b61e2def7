"""What the front page says in place of the ranking, where a check overturns it."""

from contextlib import suppress

from regreport.document.blocks import Figure
from regreport.document.charts import Dots
from regreport.document.language.claims import Claims
from regreport.document.language.naming import names_of
from regreport.document.language.standing import by_name
from regreport.document.language.wording import percent
from regreport.document.parts import MOST_CHARTED, SHARE_AXIS, dots, figure
from regreport.document.sections.effect_plots import effect_figure
from regreport.errors import UndefinedError
from regreport.stats.analyses.checks.retests import Threat
from regreport.stats.analyses.fit import fit

ALLOWANCES: dict[Threat, str] = {
    "time_order": "movement over time is allowed for",
    "nesting": "the grouping of the cases is allowed for",
    "influence": "a few unusual cases are left out",
    "uneven_spread": "the uneven spread is allowed for",
}
"""Each follows "once"."""
FINDING_KINDS = {"influence": "influential_rows", "curve": "curve", "segments": "segments_differ"}
_SERIES = {
    "influence": ("All cases", "Without the unusual cases"),
    "curve": ("As a straight line", "As a curve"),
    "segments": ("Overall", "Within each {by}"),
}


def overturned_headline(claims: Claims, of: str) -> str:
    checks, names = claims.checks, names_of(claims.problem)
    shift = checks.shift
    assert shift is not None
    first, leader = names.quote(shift.before.idxmax()), names.quote(shift.after.idxmax())
    leads = f"leads the drivers{of}" if len(shift.after) > 1 else f"is a driver{of}"
    if checks.overturn == "curve":
        return f"{leader} {leads}, through a link that is curved"
    if checks.overturn == "segments":
        by = by_name(claims.problem)
        if shift.changes_leader:
            return f"{first} {leads} overall, but {leader} leads within each {by}"
        return f"No driver{of} was found within each {by}, only between them"
    assert checks.influence is not None
    one, far_off = checks.influence.rows == 1, checks.influence.far_off
    if not far_off:
        cases = "one unusual case is" if one else "a few unusual cases are"
        return f"{leader} {leads}, once {cases} left out"
    column = names.quote(far_off[0].name)
    values = f"one far-off value of {column} is" if one else f"far-off values of {column} are"
    return f"{leader} {leads}, once {values} left out"


def within_segments_in_words(claims: Claims) -> str:
    """Why the overall ranking misleads, and what leads in its place."""
    shift, names, by = claims.checks.shift, names_of(claims.problem), by_name(claims.problem)
    assert shift is not None
    first = shift.before.idxmax()
    opening = (
        f"Overall, {names.quote(first)} has the largest share, {percent(shift.before[first])}, "
        f"but much of that is the difference between one {by} and another."
    )
    if not (shift.changes_leader and shift.leader):
        return f"{opening} Within each {by}, no driver has a clear link."
    return (
        f"{opening} Within each {by} it has {percent(shift.after[first])}, and "
        f"{names.quote(shift.leader)} leads with {percent(shift.after[shift.leader])}."
    )


def both_shares(claims: Claims) -> list[Figure]:
    """The shares in the model as asked, beside those under the check that overturns them."""
    checks, names = claims.checks, names_of(claims.problem)
    shift = checks.shift
    if shift is None or checks.overturn is None or len(shift.after) == 1:
        return []
    shown = shift.after.clip(lower=shift.before).nlargest(MOST_CHARTED).index
    shown = shift.after[shown].sort_values(ascending=False, kind="stable").index
    titles, moved = _SERIES[checks.overturn], shift.moves.abs().idxmax()
    moved = shift.leader if shift.leader and checks.overturn != "segments" else moved
    when = titles[1].format(by=checks.overturn == "segments" and by_name(claims.problem))
    lanes = dots(when, shift.after[shown]), dots(titles[0], shift.before[shown])
    finding = (
        f"{when}, {names.quote(moved)} holds {percent(shift.after[moved])} of what is "
        f"explained, and not {percent(shift.before[moved])}"
    )
    return [
        figure(
            claims.problem,
            "Share of what the drivers explain",
            Dots(labels=tuple(names.of(shown)), series=lanes, axis=SHARE_AXIS),
            finding,
            "Dot chart of each driver’s two shares",
            len(shown) < len(shift.after)
            and f"The top {len(shown)} of {len(shift.after)} drivers are shown.",
        )
    ]


def curve_figures(claims: Claims) -> list[Figure]:
    """Of the curve that adds most."""
    if curves := claims.checks.curves:
        curved = curves.shift.refit
        with suppress(UndefinedError):
            return [effect_figure(fit(curved, curved.names, True), curves.variables[0])]
    return []
