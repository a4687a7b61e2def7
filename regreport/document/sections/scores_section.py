"""How the response and the drivers score, in total and by segment."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import pandas as pd

from regreport.document.blocks import Block, Cell, Figure, Table
from regreport.document.charts import Axis, Bar, Bars, Guide, Tone
from regreport.document.language.claims import claims_for, measure_of, surviving
from regreport.document.language.naming import clip, names_of
from regreport.document.language.standing import (
    Standing,
    by_name,
    is_real,
    marked,
    score_format,
    score_meaning,
    score_text,
    standing_of,
)
from regreport.document.language.wording import (
    agree,
    capital,
    count,
    percent,
    sentences,
)
from regreport.document.parts import MOST_CHARTED, TableColumn, finite, table
from regreport.document.sections import Draft, NotAsked
from regreport.document.sections.trend_section import trend_figure
from regreport.errors import UndefinedError
from regreport.spec import ReportSpec
from regreport.stats.analyses.scored import Scored
from regreport.stats.analyses.scores import FEWEST_TESTED, Scores, nps_split
from regreport.stats.problem import Problem

MOST_DRIVERS, MOST_SEGMENTS = 12, 10
"""On the front scorecard, which must fit a slide. A second table has them all."""
MOST_LISTED_DRIVERS, MOST_LISTED_SEGMENTS = 60, 40


def write(problem: Problem, options: ReportSpec) -> Draft:
    if problem.source is None:
        raise NotAsked("A correlation matrix has no averages to score.")
    compared = problem.spec.by is not None or problem.spec.wave is not None
    if not (compared or any(own.scale for own in (problem.response, *problem.variables))):
        raise NotAsked("Nothing is rated on a scale, or divided into segments or waves.")
    shares: dict[str, float] = {}
    within = ""
    with suppress(UndefinedError):
        claims = claims_for(problem, measure_of(problem, options))
        if claims.test.passes and claims.checks.overturn != "influence":
            shares = {driver.name: driver.share for driver in surviving(claims).drivers}
            if claims.checks.overturn == "segments":
                within = f"Importance is measured within each {by_name(problem)}."
    return _draft(standing_of(problem, options), shares, within)


def describe(result: Scores) -> Draft:
    standing = Standing(result.problem, result)
    headline, blocks = _draft(standing, {})
    return Draft(headline, [trend_figure(standing), *blocks] if standing.has_trend else blocks)


def _draft(standing: Standing, shares: Mapping[str, float], note: str = "") -> Draft:
    comparison = capital(standing.over_all_waves(standing.comparison() or standing.level()))
    differs = len(standing.by_segment) > 1 and (standing.focus or any(standing.sides("gap")))
    headline = comparison if differs else capital(standing.over_all_waves(standing.level()))
    blocks = _split(standing) if standing.response.is_nps else []
    if len(standing.by_segment) > 1:
        figure = _segment_figure(standing, comparison)
        blocks.insert(
            0 if differs else len(blocks), figure.model_copy(update={"supporting": not differs})
        )
    drivers = [item for item in standing.result.items[1:] if item.level is None]
    drivers.sort(key=lambda item: -shares.get(str(item.term), -1))
    segments = _largest(standing, MOST_SEGMENTS)
    blocks.append(_scorecard(standing, drivers[:MOST_DRIVERS], segments, shares, note))
    first = MOST_DRIVERS if len(segments) == len(standing.by_segment) else 0
    if rest := drivers[first:MOST_LISTED_DRIVERS]:
        more = _scorecard(standing, rest, _largest(standing, MOST_LISTED_SEGMENTS), shares, note)
        changes = {"title": "More of the scorecard", "finding": None, "supporting": True}
        blocks.append(more.model_copy(update=changes))
    return Draft(headline, blocks)


def _largest(standing: Standing, most: int) -> list[str]:
    """The focus, and then the segments with the largest bases in their own order."""
    bases = standing.by_segment["base"].drop([standing.focus], errors="ignore")
    kept = bases.nlargest(most - bool(standing.focus)).index
    return [
        *filter(None, [standing.focus]),
        *(own for own in standing.result.segments if own in kept),
    ]


def _segment_figure(standing: Standing, finding: str) -> Figure:
    item, every = standing.response, standing.by_segment
    rows = every[every.index.isin(_largest(standing, MOST_CHARTED))]
    total = standing.result.at()["score"].iloc[0]
    high, low = map(capital, standing.higher_and_lower)
    own = standing.segment(standing.focus or "")
    legend: dict[Tone, str]
    if standing.focus:
        ahead, behind = standing.sides("focus_gap")
        tones: dict[str, Tone] = {standing.focus: "main"}
        groups = dict.fromkeys(ahead, f"{high} {own}") | dict.fromkeys(behind, f"{low} {own}")
        legend = {}
        # A wide interval can leave a segment level with the focus between two that are not.
        order = [*ahead, *(name for name in every.index if name not in groups), *behind[::-1]]
        rows = rows.loc[[name for name in order if name in rows.index]]
    else:
        above, below = standing.sides("gap")
        tones = {**dict.fromkeys(above, "main"), **dict.fromkeys(below, "accent")}
        legend = {"main": f"{high} the rest", "accent": f"{low} the rest", "muted": "No clear gap"}
        groups = {}
    bars = tuple(
        Bar(
            label=clip(name),
            value=row["score"],
            low=finite(row["low"]),
            high=finite(row["high"]),
            tone=tones.get(name, "muted"),
            group=groups.get(name, "No clear gap") if groups and name != standing.focus else None,
        )
        for name, row in rows.to_dict("index").items()
    )
    guide = Guide(axis="x", at=total, label=f"Total {score_text(item, total)}")
    note = sentences(
        rows["low"].notna().any() and f"Lines are {standing.problem.confidence} intervals.",
        len(rows) < len(every) and f"The largest {len(rows)} of {len(every)} are shown.",
    )
    title = f"{standing.label(item)} by {clip(standing.by)}: {score_meaning(item)}"
    return Figure(
        finding=finding,
        title=title,
        alt=f"Bar chart of {title}. {finding}.",
        chart=Bars(bars=bars, axis=Axis(format=score_format(item)), legend=legend, guides=(guide,)),
        base=standing.base(),
        note=note or None,
    )


def _split(standing: Standing) -> list[Block]:
    """Promoters, passives and detractors."""
    split = nps_split(standing.problem)
    own = split.iloc[split.index.tolist().index(standing.focus)]
    answers = ("9 or 10", "7 or 8", "0 to 6")
    tones: tuple[Tone, ...] = ("main", "muted", "accent")
    bars = tuple(
        Bar(label=f"{group} ({answer})", value=share, tone=tone)
        for (group, share), answer, tone in zip(own.items(), answers, tones, strict=True)
    )
    finding = (
        f"{capital(standing.over_all_waves(standing.level()))}, with "
        f"{percent(own['Promoters'])} promoters and {percent(own['Detractors'])} detractors"
    )
    whose = f" for {standing.segment(standing.focus)}" if standing.focus else ""
    figure = Figure(
        finding=finding,
        title=f"Answers on {names_of(standing.problem).response}{whose}",
        alt=f"Bar chart of promoters, passives and detractors. {finding}.",
        chart=Bars(bars=bars, axis=Axis(format="percent")),
        base=standing.base(of_focus=True),
        note="NPS is the percentage of promoters less that of detractors, before rounding.",
    )
    if len(segments := _largest(standing, MOST_LISTED_SEGMENTS)) < 2:
        return [figure]
    rows = standing.by_segment.loc[segments]
    columns = [
        TableColumn(clip(standing.by), segments),
        *(TableColumn(group, shares, "percent") for group, shares in split.loc[segments].items()),
        TableColumn("NPS", rows["score"], "signed"),
        TableColumn("Base", rows["base"], "count"),
    ]
    listed = table(f"Promoters, passives and detractors by {clip(standing.by)}", columns)
    return [figure, listed.model_copy(update={"supporting": True, "as_figure": True})]


def _scorecard(
    standing: Standing,
    drivers: list[Scored],
    segments: Sequence[str],
    shares: Mapping[str, float],
    note: str,
) -> Table:
    result, items = standing.result, [standing.response, *drivers]
    frames = [result.at(name) for name in (None, *segments)]
    header = ["Driver", *["Importance"] * bool(shares), "Total" if segments else "Score"]
    header += [clip(name, 40) for name in segments] or ["Low", "High"]
    rows = []
    for item in items:
        strong, format = item.term is None, score_format(item)
        cells = [Cell(value=standing.label(item), strong=strong)]
        if shares:
            alone = item.term is not None and item.term == item.variable.name
            share = shares.get(item.term or "") if alone else None
            cells.append(Cell(value="" if strong else share, format="percent"))
        for row in (frame.loc[item.name] for frame in frames):
            real = is_real(row, "gap", result)
            cells.append(marked(row["score"], format, row.get("gap", 0), real, strong))
        if not segments:
            cells += [Cell(value=finite(row[side]), format=format) for side in ("low", "high")]
        rows.append(tuple(cells))
    if segments:
        bases = (Cell(value=int(frame["base"].iloc[0]), format="count") for frame in frames)
        rows.append((Cell(value="Base"), *[Cell(value="")] * bool(shares), *bases))
    return Table(
        title="Scorecard" + ", with the drivers in order of importance" * bool(shares and drivers),
        header=tuple(header),
        rows=tuple(rows),
        finding=_scorecard_finding(standing, drivers),
        note=sentences(note, _scorecard_note(standing, items, segments, frames)),
        supporting=not (segments or any(item.variable.scale for item in drivers)),
        as_figure=True,
    )


def _scorecard_finding(standing: Standing, drivers: Sequence[Scored]) -> str | None:
    result, names = standing.result, names_of(standing.problem)
    if not drivers:
        return None
    if len(result.segments) > 1:
        rows = result.table
        rows = rows[rows["wave"].isna() & rows["variable"].isin([own.name for own in drivers])]
        if rows["gap_p"].isna().all():
            return None
        real = rows[rows["gap_p_holm"] < standing.problem.confidence.alpha]
        if real.empty:
            return f"No driver’s score clearly differs by {by_name(standing.problem)}"
        name = real.at[(real["gap"] / real["gap_std_error"]).abs().idxmax(), "variable"]
        item = next(own for own in drivers if own.name == name)
        own = rows[(rows["variable"] == name) & rows["gap_p"].notna()].set_index("segment")["score"]
        lowest, highest = (
            f"{score_text(item, own[end])} for {standing.segment(end)}"
            for end in (own.idxmin(), own.idxmax())
        )
        return f"The clearest difference is on {names.quote(name)}, from {lowest} to {highest}"
    alike = [own for own in drivers if own.variable.scale == drivers[0].variable.scale]
    if drivers[0].variable.scale is None or len(alike) < len(drivers) or len(alike) < 2:
        return None
    own = standing.overall["score"][[item.name for item in alike]]
    lowest, highest = (
        f"{score_text(alike[0], own[name])} for {names.quote(name)}"
        for name in (own.idxmin(), own.idxmax())
    )
    return f"These drivers’ scores run from {lowest} to {highest}"


def _scorecard_note(
    standing: Standing,
    items: Sequence[Scored],
    segments: Sequence[str],
    frames: Sequence[pd.DataFrame],
) -> str:
    result, meanings = standing.result, {score_meaning(item) for item in items[1:]}
    drivers = sum(item.level is None for item in result.items[1:])
    untested = [
        name for name, own in zip(segments, frames[1:], strict=True) if own["gap_p"].isna().all()
    ]
    hidden = len(result.segments) - len(segments)
    return sentences(
        len(items) - 1 < drivers and f"Of the {drivers} drivers, {len(items) - 1} are shown here.",
        len(meanings) == 1 and f"A driver’s score is its {meanings.pop()}.",
        len(meanings) > 1 and "A score is an average, or for a yes or no a percentage.",
        len(untested) < len(segments)
        and (
            "▲ and ▼ mark a score that is above or below the rest by more than chance."
            if any(is_real(own.loc[item.name], "gap", result) for own in frames for item in items)
            else "No score here is above or below the rest by more than chance."
        ),
        bool(untested)
        and f"Not tested, as a test needs {FEWEST_TESTED} independent cases on each side: "
        f"{standing.segments(untested)}.",
        not segments and f"Low and high are the {standing.problem.confidence} interval.",
        hidden > 0
        and f"{capital(count(hidden, 'smaller segment'))} {agree(hidden, 'is', 'are')} not shown.",
        standing.base(),
    )
