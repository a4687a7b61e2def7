"""The summary's first and last parts: where we stand, and what to do first."""

from contextlib import suppress

from regreport.document.blocks import KeyFigure, Paragraph, Text
from regreport.document.language.claims import Claims, Driver
from regreport.document.language.gains import attainable_gains
from regreport.document.language.naming import clip, names_of
from regreport.document.language.standing import (
    Standing,
    change_format,
    change_unit,
    in_points,
    is_real,
    score_format,
    score_meaning,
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


def standing_if_any(problem: Problem, options: ReportSpec) -> Standing | None:
    with suppress(UndefinedError):
        return standing_of(problem, options)
    return None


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
        return sentences(*(f"{capital(said)}." for said in (standing.level(), comparison) if said))
    said = [standing.movement()]
    if not is_real(standing.latest, "change", standing.result):
        if longer := standing.long_movement():
            said.append(f"over a longer time, {longer}")
    elif explained := explanation(standing, options):
        said.append(explained_in_words(standing, explained))
    if comparison:
        said.append(standing.over_all_waves(comparison))
    return sentences(*(f"{capital(own)}." for own in said))


def standing_figures(standing: Standing) -> list[KeyFigure]:
    """The response's level; then its latest change, and its gap to the competitors."""
    item, latest = standing.response, standing.latest
    whose = [standing.focus, standing.history.index[-1] if standing.has_trend else None]
    detail = ", ".join(clip(own, 30) for own in whose if own) or score_meaning(item)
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
    problem, names = claims.problem, names_of(claims.problem)
    first: list[Driver] = []
    gains = None
    if claims.aim_known:
        with suppress(UndefinedError):
            first = priorities(problem, options).first
    with suppress(UndefinedError):
        gains = attainable_gains(problem, options) if claims.aim_known else None
    clear = {gain.name: gain for gain in gains.drivers if gain.clear} if gains else {}

    def worth(name: str) -> str:
        if gains is None or name not in clear:
            return ""
        return f"{capital(gains.step(clear[name]))} goes with {gains.outcome(clear[name])}."

    if first:
        why = "it is rated below average"
        if options.focus:
            found = competition(problem, options)
            why = shortfall(found, found.major(-1)[0])
        return sentences(
            f"Start with {names.quote(first[0].name)}: it matters more than average, and {why}.",
            worth(first[0].name),
            len(first) > 1 and f"Next comes {names.quote(first[1].name)}.",
        )
    if gains is None:
        return ""
    best, rivals = names.quote(gains.best.name), names.listed((own.name for own in gains.rivals), 3)
    return sentences(
        f"Look first at {best}, which has the most to give.",
        worth(gains.best.name),
        bool(rivals) and f"{capital(rivals)} could match that.",
    )
