"""The summary's first and last parts: where we stand, and what to do first."""

from contextlib import suppress

from regreport.document.blocks import KeyFigure, Paragraph, Text
from regreport.document.language.claims import Claims
from regreport.document.language.gains import Gains, attainable_gains
from regreport.document.language.naming import Names, clip, names_of
from regreport.document.language.standing import (
    Standing,
    change_format,
    change_unit,
    in_points,
    is_real,
    score_format,
    score_meaning,
    score_text,
    standing_of,
)
from regreport.document.language.wording import capital, sentences
from regreport.document.parts import finite, key_figure, point
from regreport.document.sections.competitors_section import competition, shortfall
from regreport.document.sections.priorities_section import priorities
from regreport.document.sections.trend_section import explained_in_words, explanation
from regreport.errors import UndefinedError
from regreport.spec import ReportSpec
from regreport.stats.problem import Problem

LONG_RESPONSE = 40
"""A response with a longer name is named only once in the summary."""


def response_again(names: Names) -> str:
    return "this result" if len(names.response) > LONG_RESPONSE else names.response


def standing_if_any(problem: Problem, options: ReportSpec) -> Standing | None:
    with suppress(UndefinedError):
        return standing_of(problem, options)
    return None


def why_no_standing(problem: Problem, options: ReportSpec) -> str:
    """Empty unless a focus was named and cannot be scored, which the first page must say."""
    try:
        if options.focus is not None:
            standing_of(problem, options)
    except UndefinedError as error:
        return names_of(problem).said(error)
    return ""


def summary(problem: Problem, options: ReportSpec, matters: str, first_step: str = "") -> Text:
    parts: list[Paragraph] = [point("What matters.", matters)]
    if standing := standing_if_any(problem, options):
        parts.insert(0, point("Where we stand.", _where_we_stand(standing, options)))
    if first_step:
        parts.append(point("What to do first.", first_step))
    return Text(content=tuple(parts), role="summary")


def _where_we_stand(standing: Standing, options: ReportSpec) -> str:
    comparison = standing.comparison()
    if not standing.has_trend:
        said = [standing.over_all_waves(standing.level()), comparison or _interval(standing)]
        last = standing.result.waves[-2:]
        if len(last) == 2 and (
            absent := [own for own in last if own not in standing.history.index]
        ):
            whose = f" for {standing.segment(standing.focus)}" if standing.focus else ""
            said.append(f"no trend is given, as {absent[-1]} has too few usable answers{whose}")
        return sentences(*(f"{capital(own)}." for own in said if own))
    said = [standing.movement()]
    if not is_real(standing.latest, "change", standing.result):
        if longer := standing.long_movement():
            said.append(f"over a longer time, {longer}")
    elif explained := explanation(standing, options):
        said.append(explained_in_words(standing, explained))
    if comparison:
        said.append(standing.over_all_waves(comparison))
    return sentences(*(f"{capital(own)}." for own in said))


def _interval(standing: Standing) -> str:
    ends = [finite(float(standing.latest[end])) for end in ("low", "high")]
    if None in ends:
        return ""
    low, high = (score_text(standing.response, end) for end in ends)
    return f"its margin of error runs from {low} to {high}" * (low != high)


def standing_figures(standing: Standing) -> list[KeyFigure]:
    """The response's level; then its latest change, and its gap to the competitors."""
    item, latest = standing.response, standing.latest
    whose = [standing.focus, standing.history.index[-1] if standing.has_trend else None]
    detail = ", ".join(clip(own, 30) for own in whose if own)
    if not (detail and item.is_nps):
        detail = "; ".join(filter(None, (detail, score_meaning(item))))
    figures = [key_figure(standing.label(item), latest["score"], score_format(item), detail)]
    compared = []
    if standing.has_trend:
        compared.append((f"Change from {standing.history.index[-2]}", "change"))
    if standing.focus and len(standing.by_segment) > 1:
        compared.append(("Gap to competitors", "gap"))
    for label, name in compared:
        real, tested = is_real(latest, name, standing.result), latest[f"{name}_p"] >= 0
        verdict = "more than chance" if real else "could be chance" if tested else "not tested"
        when = f"in {latest.name}" if name == "gap" and standing.has_trend else ""
        detail = ", ".join(filter(None, (sentences(change_unit(item), when), verdict)))
        size = finite(float(in_points(item, latest[name])))
        figures.append(key_figure(label, size, change_format(item), detail))
    return figures


def first_step(claims: Claims, options: ReportSpec) -> str:
    """The priority map's first choice, or else the largest gain. Empty if neither advises."""
    if not claims.aim_known:
        return ""
    problem, names = claims.problem, names_of(claims.problem)
    weak: list[str] = []
    gains = None
    with suppress(UndefinedError):
        weak = [driver.name for driver in priorities(problem, options).first]
    with suppress(UndefinedError):
        gains = attainable_gains(problem, options)
    if weak:
        why = "it is rated below average"
        if options.focus:
            found = competition(problem, options)
            why = shortfall(found, found.major(-1)[0])
        first = weak[0]
        opening = f"Start with {names.quote(first)}: it matters more than average, and {why}."
    elif gains:
        first = gains.best.name
        opening = f"Look first at {names.quote(first)}, which has the most to give."
    else:
        return ""
    return sentences(
        opening,
        _worth(gains, first) if gains else None,
        _next_step(problem, options, [first, *weak[1:]], gains),
    )


def _worth(gains: Gains, name: str) -> str:
    """A name that needs quotation marks is not repeated."""
    names = gains.names
    for gain in gains.drivers:
        if gain.name == name and gain.clear:
            step = gains.step(gain, "" if name in names.plain else "it")
            brief = response_again(names) != names.response
            return f"{capital(step)} goes with {(gains.size if brief else gains.outcome)(gain)}."
    return ""


def _next_step(problem: Problem, options: ReportSpec, order: list[str], gains: Gains | None) -> str:
    """Whatever a later page would put ahead of the first step; or else the next in `order`."""
    names, (first, *later) = names_of(problem), order
    standing = standing_if_any(problem, options)
    if standing and (slipped := [name for name in _slipped(standing, options) if name != first]):
        return f"Look too at {names.listed(slipped, 2)}, which slipped in {standing.latest.name}."
    contenders = [gain.name for gain in (gains.best, *gains.rivals)] if gains else [first]
    if gains and first not in contenders:
        return (
            f"{capital(names.quote(gains.best.name))} has more to give: {gains.size(gains.best)}."
        )
    if later:
        return f"Next comes {names.quote(later[0])}."
    rivals = [name for name in contenders if name != first]
    return f"{capital(names.listed(rivals, 3))} could match that." if rivals else ""


def _slipped(standing: Standing, options: ReportSpec) -> list[str]:
    """The drivers that go with a real change for the worse in the latest wave."""
    if not (standing.has_trend and is_real(standing.latest, "change", standing.result)):
        return []
    worse = standing.latest["change"] * standing.response.better < 0
    explained = explanation(standing, options) if worse else None
    return explained.movers if explained else []
