"""The response from wave to wave, and what its latest change goes with."""

from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from regreport.document.blocks import Block, Cell, Figure, Table
from regreport.document.charts import Axis, Bar, Bars, Guide, Line, Lines, Tone
from regreport.document.language.bases import base
from regreport.document.language.claims import Claims, claims_for, measure_of
from regreport.document.language.naming import clip, names_of
from regreport.document.language.standing import (
    Standing,
    by_name,
    change_format,
    change_size,
    change_unit,
    in_points,
    is_real,
    marked,
    score_format,
    score_meaning,
    standing_of,
)
from regreport.document.language.wording import agree, amount, capital, count, sentences, series
from regreport.document.parts import finite, intervals_note, numbers, remarks
from regreport.document.sections import Draft, NotApplicable, NotAsked
from regreport.errors import UndefinedError
from regreport.spec import ReportSpec
from regreport.stats.analyses.change_parts import change_parts
from regreport.stats.analyses.scored import Scored
from regreport.stats.inference.distributions import holm
from regreport.stats.problem import Problem

MOST_LINES, MOST_PARTS, MOST_ROWS = 10, 8, 60


class Explanation(NamedTuple):
    """Of the latest change."""

    parts: pd.DataFrame
    """By term, with the largest in the direction of the change first."""
    rest: pd.Series
    movers: list[str]
    """The drivers with a clear link that clearly moved, and in the direction of the change."""


def write(problem: Problem, options: ReportSpec) -> Draft:
    if problem.spec.wave is None:
        raise NotAsked("No column was named to divide the cases into waves.")
    standing = standing_of(problem, options)
    if not standing.has_trend:
        raise NotApplicable("A trend needs usable cases in each of the last two waves.")
    headline = capital(standing.movement())
    blocks: list[Block] = [trend_figure(standing)]
    if longer := standing.long_movement():
        blocks += remarks([f"Over a longer time, {longer}."])
    if not standing.focus and len(standing.by_segment) > 1:
        blocks.append(_segments_figure(standing))
    if explained := explanation(standing, options):
        blocks.append(_parts_figure(standing, explained))
    return Draft(headline, [*blocks, _latest_table(standing), _waves_table(standing)])


def explanation(standing: Standing, options: ReportSpec) -> Explanation | None:
    """None unless the model's links hold up, since the parts are made of them."""
    with suppress(UndefinedError):
        claims: Claims = claims_for(standing.problem, measure_of(standing.problem, options))
        tested = pd.notna(standing.latest["change_p"])
        if tested and claims.test.passes and claims.checks.overturn in (None, "segments"):
            before, after = standing.history.index[-2:]
            parts, rest = change_parts(standing.result.problem, standing.focus, before, after)
            side = 1 if standing.latest["change"] > 0 else -1
            parts = parts.assign(
                real=holm(parts["p"].to_numpy()) < standing.problem.confidence.alpha
            )
            parts["real"] &= parts.index.isin([driver.name for driver in claims.clear])
            parts = parts.sort_values("part", ascending=side < 0, kind="stable")
            movers = parts.index[parts["real"] & (parts["part"] * side > 0)].tolist()
            return Explanation(parts, rest, movers)
    return None


def explained_in_words(standing: Standing, explained: Explanation) -> str:
    """Of a change that is more than chance, as a sentence with no capital or full stop."""
    item, change, names = standing.response, standing.latest["change"], names_of(standing.problem)
    what = "rise" if change > 0 else "fall"
    movers = explained.movers[:3]
    part = explained.parts["part"][movers].sum() if movers else explained.parts["part"].sum()
    if not movers:
        if part / change < 0.5:
            return f"most of the {what} is not explained by the drivers"
        return f"the {what} goes with small moves in several drivers, and none stands out"
    move = _move(standing, movers)
    moved = f"{agree(movers, f'a {move}', f'{move}s')} in {names.listed(movers)}"
    if part / change >= 1:
        return f"the whole {what} goes with {moved}"
    size = amount(abs(in_points(item, part)))
    how_much = "most" if part / change > 0.5 else "part"
    return f"{how_much} of the {what}, {size} of its {change_size(item, change)}, goes with {moved}"


def _move(standing: Standing, movers: list[str]) -> str:
    """A "drop" or a "rise" if all went the same way, on scales where higher means more."""
    items = [item for item in standing.result.items if item.term in movers]
    latest = standing.result.at(standing.focus, standing.history.index[-1])
    rose = {latest.at[item.name, "change"] > 0 for item in items}
    if len(rose) != 1 or any(item.better < 0 or item.level is not None for item in items):
        return "move"
    return "rise" if rose.pop() else "drop"


def _line(standing: Standing, name: str, rows: pd.DataFrame, tone: Tone | None, band: bool) -> Line:
    places = _places(standing)
    rows = rows.reindex(list(places))
    low, high = (numbers(rows[side]) for side in ("low", "high"))
    banded = band and rows["low"].notna().any()
    return Line(
        name=clip(name, 30),
        x=tuple(places.values()),
        y=numbers(rows["score"]),
        low=low if banded else None,
        high=high if banded else None,
        tone=tone,
    )


def _places(standing: Standing) -> dict[str, float]:
    """From the first wave with a score to the last. One without leaves a gap in the line."""
    design, waves = standing.problem.require_rows("trends").design, standing.result.waves
    first, last = (design.waves.index(wave) for wave in (waves[0], waves[-1]))
    places = zip(design.waves[first : last + 1], design.wave_times[first : last + 1], strict=True)
    return {wave: time for wave, time in places if wave in (*waves, *design.broken_waves)}


def _left_out(standing: Standing) -> tuple[Guide, ...]:
    """A band over each run of broken waves, which reaches half way to the waves beside it."""
    places, broken = _places(standing), standing.problem.require_rows("trends").design.broken_waves
    times, bands = list(places.values()), []
    for is_broken, run in groupby(enumerate(places), lambda own: own[1] in broken):
        if is_broken:
            at = [place for place, _ in run]
            start, end = ((times[one] + times[one + 1]) / 2 for one in (at[0] - 1, at[-1]))
            middle, margin = (start + end) / 2, (end - start) / 2
            bands.append(Guide(axis="x", at=middle, margin=margin, label="No usable data"))
    return tuple(bands)


def _lines_figure(
    standing: Standing, lines: list[Line], finding: str, *notes: str | bool
) -> Figure:
    item, design = standing.response, standing.problem.require_rows("trends").design
    ticks = tuple((time, wave) for wave, time in _places(standing).items())
    title = f"{standing.label(item)} by {standing.period}: {score_meaning(item)}"
    broken = design.broken_waves
    note = sentences(
        *notes,
        bool(broken)
        and f"{series(broken, 8)} {agree(broken, 'is', 'are')} left out, as the data look broken.",
    )
    return Figure(
        finding=finding,
        title=title,
        alt=f"Line chart of {title}. {finding}.",
        chart=Lines(
            lines=tuple(lines),
            x_axis=Axis(ticks=ticks),
            y_axis=Axis(format=score_format(item)),
            guides=_left_out(standing),
        ),
        base=base(standing.problem),
        note=note or None,
    )


def _others(standing: Standing, most: int) -> list[str]:
    bases = standing.by_segment["base"].drop([standing.focus], errors="ignore")
    return [name for name in standing.result.segments if name in bases.nlargest(most).index]


def trend_figure(standing: Standing) -> Figure:
    """The focus among its competitors, or else everyone."""
    own = _line(standing, standing.focus or "Total", standing.history, "main", band=True)
    rivals = _others(standing, MOST_LINES - 1) if standing.focus else []
    lines = [_line(standing, name, standing.series_of(name), "muted", False) for name in rivals]
    bases = standing.history["base"]
    return _lines_figure(
        standing,
        [own, *lines],
        capital(standing.movement()),
        own.low is not None and f"Pale marks are {standing.problem.confidence} intervals.",
        f"Each {standing.period}’s base is {bases.min():,}"
        + f" to {bases.max():,}" * int(bases.max() > bases.min())
        + (f" for {standing.segment(standing.focus)}." if standing.focus else "."),
    )


def _segments_figure(standing: Standing) -> Figure:
    shown, last = _others(standing, MOST_LINES), standing.history.index[-1]
    every = {name: standing.series_of(name) for name in standing.result.segments}
    changes = {
        name: rows.at[last, "change"]
        for name, rows in every.items()
        if last in rows.index and is_real(rows.loc[last], "change", standing.result)
    }
    moves = [
        f"{standing.moved(side)} for {standing.segments(names)}"
        for side in (-1, 1)
        if (names := [name for name, change in changes.items() if change * side > 0])
    ]
    finding = f"In {last}, {standing.metric} {' and '.join(moves)}"
    if not moves:
        finding = f"Taken alone, no {by_name(standing.problem)} shows a clear change in {last}"
    lines = [_line(standing, name, every[name], None, False) for name in shown]
    some = len(shown) < len(every) and f"The largest {len(shown)} of {len(every)} are shown."
    return _lines_figure(standing, lines, finding, some).model_copy(
        update={"supporting": not moves}
    )


def _parts_figure(standing: Standing, explained: Explanation) -> Figure:
    item, names, row = standing.response, names_of(standing.problem), standing.latest
    (before, after), parts = standing.history.index[-2:], explained.parts
    largest = parts["part"].abs().nlargest(MOST_PARTS).index
    shown = parts[parts.index.isin(largest) | parts["real"]]

    def bar(label: str, own: pd.Series, real: bool, group: str) -> Bar:
        value, low, high = (finite(in_points(item, float(end))) for end in own.iloc[:3])
        tone: Tone = "muted" if not real else "main" if value * item.better > 0 else "accent"
        return Bar(label=label, value=value, low=low, high=high, tone=tone, group=group)

    real, alpha = is_real(row, "change", standing.result), standing.problem.confidence.alpha
    bars = [
        bar(
            f"{before} to {after}",
            row[["change", "change_low", "change_high"]],
            real,
            "Whole change",
        )
    ]
    bars += [
        bar(names.short[name], own, own["real"], "Its parts") for name, own in shown.iterrows()
    ]
    if len(others := parts.drop(shown.index)):
        summed = pd.Series([others["part"].sum(), None, None], dtype=float)
        bars.append(bar(capital(count(len(others), "other driver")), summed, False, "Its parts"))
    bars.append(bar("Left unexplained", explained.rest, explained.rest["p"] < alpha, "Its parts"))
    moved = parts.index[parts["real"]].tolist()
    if real:
        finding = capital(explained_in_words(standing, explained))
    elif moved:
        finding = (
            f"{capital(names.listed(moved, 3))} moved in {after}, though {standing.metric} did not "
            "clearly change"
        )
    else:
        finding = f"No driver’s movement in {after} goes with a clear change in {standing.metric}"
    unit = f", in {change_unit(item)}" * bool(change_unit(item))
    legend: dict[Tone, str] = {
        "main": "Clearly up",
        "accent": "Clearly down",
        "muted": "Could be chance",
    }
    if item.better < 0:
        legend |= {"main": "Clearly better", "accent": "Clearly worse"}
    return Figure(
        finding=finding,
        title=f"The change in {standing.subject}, split among the drivers{unit}",
        alt=f"Bar chart of the parts of the change from {before} to {after}. {finding}.",
        chart=Bars(bars=tuple(bars), axis=Axis(format=change_format(item)), legend=legend),
        base=f"Base: {standing.history.at[before, 'base']:,} in {before}, and "
        f"{standing.history.at[after, 'base']:,} in {after}.",
        note="A driver’s part is its own movement times the strength of its link. "
        + intervals_note(standing.problem, bars),
        supporting=not (real or moved),
    )


def _change_cell(standing: Standing, item: Scored, row: pd.Series) -> Cell:
    change, real = in_points(item, row["change"]), is_real(row, "change", standing.result)
    return marked(change, change_format(item), change, real, False)


def _latest_table(standing: Standing) -> Table:
    waves = standing.history.index[-2:]
    old, new = (standing.result.at(standing.focus, wave) for wave in waves)
    items = [item for item in standing.result.items if item.level is None][:MOST_ROWS]
    rows = [
        (
            Cell(value=standing.label(item), strong=item.term is None),
            *(
                Cell(value=own.at[item.name, "score"], format=score_format(item))
                for own in (old, new)
            ),
            _change_cell(standing, item, new.loc[item.name]),
        )
        for item in items
    ]
    whose = f" for {standing.segment(standing.focus)}" if standing.focus else ""
    return Table(
        title=f"The latest {standing.period} against the one before{whose}",
        header=("Driver", *waves, "Change"),
        rows=tuple(rows),
        note=sentences(
            "▲ and ▼ mark a change that is more than chance.",
            any(item.is_fraction for item in items) and "Percentages change in percentage points.",
        ),
        supporting=True,
        as_figure=True,
    )


def _waves_table(standing: Standing) -> Table:
    item = standing.response
    rows = [
        (
            Cell(value=wave),
            *(
                Cell(value=finite(row[name]), format=score_format(item))
                for name in ("score", "low", "high")
            ),
            _change_cell(standing, item, row),
            Cell(value=int(row["base"]), format="count"),
        )
        for wave, row in standing.history.tail(MOST_ROWS).iterrows()
    ]
    return Table(
        title=f"{capital(standing.subject)} in each {standing.period}",
        header=(capital(standing.period), "Score", "Low", "High", "Change", "Base"),
        rows=tuple(rows),
        note=f"Low and high are the {standing.problem.confidence} interval. ▲ and ▼ mark a change "
        "from the row above that is more than chance.",
        supporting=True,
        as_figure=True,
    )
