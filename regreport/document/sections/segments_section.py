"""Which drivers matter more in some segments than in others."""

import re
from functools import partial

import pandas as pd

from regreport.document.blocks import Block, Cell, Figure, Table
from regreport.document.charts import Dots
from regreport.document.formats import Format, show
from regreport.document.language.bases import base
from regreport.document.language.chances import r2_name
from regreport.document.language.claims import measure_of
from regreport.document.language.naming import clip, names_of
from regreport.document.language.standing import by_name, segment_name
from regreport.document.language.wording import (
    MEASURE_NAMES,
    agree,
    capital,
    count,
    number,
    portion,
    quoted,
    sentences,
    series,
)
from regreport.document.parts import (
    SHARE_AXIS,
    Headings,
    TableColumn,
    columns_of,
    dots,
    numbers,
    point,
    remarks,
    table,
    text,
    warnings,
)
from regreport.document.sections import Draft, NotAsked
from regreport.spec import ReportSpec
from regreport.stats.analyses.segments import Segments, segments
from regreport.stats.problem import Problem

MOST_SERIES = 4
MOST_COMPARED = 6
MOST_TABULATED, MOST_COLUMNS = 12, 10
MOST_DESCRIBED = 4
MOST_REASONS = 2
MOST_NOTES = 12
BASE_COLUMNS: Headings = {
    "rows": ("Rows", "count"),
    "effective_n": ("Effective base", "count"),
    "r2": ("R²", "decimal3"),
    "p": ("p of the overall test", "p"),
}


def write(problem: Problem, options: ReportSpec) -> Draft:
    if problem.spec.by is None:
        raise NotAsked("No column was named to divide the cases into segments.")
    result = segments(problem, measure_of(problem, options), options.min_base)
    # The tables with the tests go in the appendix, if there is one to take them.
    return (_story if "importance" in options.sections else describe)(result)


def describe(result: Segments) -> Draft:
    headline, blocks = _story(result)
    tables = (own.model_copy(update={"supporting": True}) for own in segment_tables(result))
    return Draft(headline, [*blocks, *tables])


def segment_tables(result: Segments) -> list[Table]:
    """With the tests, for the appendix."""
    compared = bool(result.compared) and len(result.tests) > 1
    return [*([_tested_shares(result, _ranked(result))] if compared else []), _bases(result)]


def _story(result: Segments) -> Draft:
    names, tests, compared = names_of(result.problem), result.tests, result.compared
    by, shares = by_name(result.problem), _ranked(result)
    differing = tests[tests["differs"]].sort_values("p", kind="stable")
    named = partial(segment_name, result.problem)

    if len(compared) < 2:
        headline = f"There are too few usable segments to compare the drivers by {by}"
    elif len(tests) == 1:
        headline = f"With one driver, there is no importance to compare by {by}"
    elif len(differing) == 1:
        name, row = differing.index[0], differing.iloc[0]
        where = f"{named(row['highest'])} than for {named(row['lowest'])}"
        headline = f"{capital(names.quote(name))} matters more for {where}"
    elif len(differing):
        headline = f"The importance of {names.listed(differing.index, 3)} differs by {by}"
    elif tests["p"].notna().any():
        headline = f"No driver’s importance clearly differs by {by}"
    else:
        headline = f"The drivers’ importance by {by}, with the differences untested"

    points = [
        point(
            f"{names.short[name]}:",
            ", against ".join(
                f"{show(shares.at[name, row[end]], 'percent')} for {named(row[end])}"
                for end in ("highest", "lowest")
            )
            + ".",
        )
        for name, row in differing.head(MOST_DESCRIBED).to_dict("index").items()
    ]
    if rest := differing.index[MOST_DESCRIBED:].tolist():
        also = f"{agree(rest, 'Also differs', 'Also differ')}:"
        points.append(point(also, f"{names.listed(rest, MOST_NOTES)}."))
    blocks = [*_warnings(result, compared), *remarks(points)]
    if len(compared) > 1 and len(tests) > 1:
        blocks.append(text(_reading(tests)))
        wanted = list(dict.fromkeys([*differing.index, *shares.index]))
        # A chart of a few segments has a row for each of them under each driver.
        few = len(compared) <= MOST_SERIES
        shown = shares[shares.index.isin(wanted[: MOST_COMPARED if few else MOST_TABULATED])]
        exhibit = (_figure if few else _share_table)(result, shown, headline)
        blocks.append(exhibit.model_copy(update={"supporting": differing.empty}))
    return Draft(headline, blocks or [text(f"{headline}.")])


def _ranked(result: Segments) -> pd.DataFrame:
    """Each compared segment's shares, in the order of the total's."""
    shares = _by_segment(result, result.compared)
    return shares.loc[
        result.total.reindex(shares.index).sort_values(ascending=False, kind="stable").index
    ]


def _by_segment(result: Segments, compared: list[str], suffix: str = "") -> pd.DataFrame:
    wide = result.table[f"{result.measure}_share{suffix}"].unstack("segment")
    return wide.reindex(index=result.tests.index, columns=compared)


def _reading(tests: pd.DataFrame) -> str:
    tested, differing = int(tests["p"].count()), int(tests["differs"].sum())
    if not tested:
        return "Without resampling the gaps between segments cannot be tested, and may be chance."
    untested = len(tests) > tested and (
        f"{capital(count(len(tests) - tested, 'driver'))} could not be tested."
    )
    if differing == tested:
        adding = "Shares add up to 100% in each segment, so one that rises makes others fall."
        return sentences(adding, untested)
    alike = portion(tested - differing, len(tests), "driver")
    return sentences(
        f"For {alike}, the gaps are within what chance would give, allowing for the number of "
        "drivers compared.",
        untested,
        "Each segment is smaller than the whole, so a modest difference can be missed.",
    )


def _warnings(result: Segments, compared: list[str]) -> list[Block]:
    said = names_of(result.problem).said
    texts = [said(found) for found in result.findings if found.severity != "note"]
    p = result.bases["p"].drop(compared)
    for left, why in (
        (p.index[p.notna()], "the drivers explain no more than chance could"),
        (p.index[p.isna()], "there is too little information to test the drivers"),
    ):
        if len(left):
            texts.append(f"In {series(map(quoted, left), 12)} {why}, so no shares are shown.")
    if len(set(result.skipped.values())) > MOST_REASONS:
        named = series(map(quoted, result.skipped), 30)
        texts.append(f"{named} could not be analysed. The table of bases says why.")
    else:
        texts += _reasons(result)
    if result.withheld:
        texts.append(
            f"{capital(count(result.withheld, 'segment'))} with too few cases "
            f"{agree(result.withheld, 'is', 'are')} left out and not named, to protect respondents."
        )
    return warnings("Before you compare", texts)


def _reasons(result: Segments) -> list[str]:
    said = names_of(result.problem).said
    alike: dict[str, list[str]] = {}
    for name, why in result.skipped.items():
        alike.setdefault(said(why), []).append(quoted(name))
    return [
        f"{names[0]} is left out. {why}"
        if len(names) == 1
        else f"{series(names, MOST_NOTES)} are left out. {re.sub('^It ', 'Each ', why)}"
        for why, names in alike.items()
    ]


def _sampling(result: Segments) -> str:
    return "" if result.exact else "Shares are estimated by sampling."


def _dash_note(shares: pd.DataFrame) -> str | bool:
    return bool(shares.isna().any(axis=None)) and "A dash marks a driver left out of a segment."


def _labels(result: Segments, shares: pd.DataFrame) -> list[str]:
    names, differs = names_of(result.problem), result.tests["differs"]
    return [names.short[name] + " (differs)" * bool(differs[name]) for name in shares.index]


def _title(result: Segments) -> str:
    return f"Share of what the drivers explain, by {clip(result.by_label)}"


def _cut(result: Segments, shares: pd.DataFrame) -> str | bool:
    total = len(result.tests)
    return len(shares) < total and f"Of the {total} drivers, {number(len(shares))} are shown."


def _figure(result: Segments, shares: pd.DataFrame, finding: str) -> Figure:
    compared, rows = shares.columns.tolist(), result.bases["rows"]
    limits = [
        _by_segment(result, compared, side).loc[shares.index]
        for side in ("_low", "_high")
        if f"{result.measure}_share{side}" in result.table
    ]
    lanes = tuple(
        dots(f"{clip(name, 30)} (base {rows[name]:,})", *(own[name] for own in (shares, *limits)))
        for name in compared
    )
    note = sentences(
        bool(limits) and f"Lines are {result.problem.confidence} intervals.",
        _cut(result, shares),
        _sampling(result),
    )
    return Figure(
        finding=finding,
        title=_title(result),
        alt=f"Each driver’s share in {series(compared, 6)}. {finding}.",
        chart=Dots(labels=tuple(_labels(result, shares)), series=lanes, axis=SHARE_AXIS),
        base=base(result.problem),
        note=note or None,
    )


def _share_columns(result: Segments, shares: pd.DataFrame, format: Format) -> list[TableColumn]:
    largest = shares.max(axis=None) or 1
    return [
        TableColumn("Total", result.total[shares.index], format),
        *(
            TableColumn(clip(segment, 40), own, format, shades=numbers(0.7 * own / largest))
            for segment, own in shares.items()
        ),
    ]


def _share_table(result: Segments, shares: pd.DataFrame, finding: str) -> Table:
    """Of the largest segments and of those that the findings name, with their bases."""
    tests, rows = result.tests, result.bases["rows"][shares.columns]
    named = tests.loc[tests["differs"]].sort_values("p")[["highest", "lowest"]].to_numpy().ravel()
    kept = list(dict.fromkeys([*named, *rows.nlargest(MOST_COLUMNS).index]))[:MOST_COLUMNS]
    shown = shares.loc[:, shares.columns.isin(kept)]
    note = sentences(
        _cut(result, shares),
        len(kept) < len(rows) and f"Of the {len(rows)} segments, {len(kept)} are shown.",
        _dash_note(shown),
        _sampling(result),
        base(result.problem),
    )
    columns = [
        TableColumn("Driver", _labels(result, shown)),
        *_share_columns(result, shown, "percent"),
    ]
    made = table(_title(result), columns, finding=finding, note=note)
    sizes = (result.problem.sampling.rows, *rows[shown.columns].tolist())
    bases = (Cell(value="Base"), *(Cell(value=size, format="count") for size in sizes))
    return made.model_copy(update={"rows": (*made.rows, bases), "as_figure": True})


def _tested_shares(result: Segments, shares: pd.DataFrame) -> Table:
    names, alpha = names_of(result.problem), result.problem.confidence.alpha
    tests = result.tests.loc[shares.index]
    # One note for a driver, however many segments it is left out of.
    notes = {found.columns: found for found in result.findings if found.severity == "note"}
    differing = {row for row, differs in enumerate(tests["differs"]) if differs}
    columns = [
        TableColumn("Driver", names.of(shares.index), strong=differing),
        *_share_columns(result, shares, "percent1"),
    ]
    if tested := tests["p"].notna().any():
        columns.append(TableColumn("p", tests["p"], "p", strong=differing))
    note = sentences(
        bool(tested)
        and "p tests that the share is the same in every segment. "
        f"{'Bold rows are' if differing else 'No p is'} still below {alpha:g} after Holm’s "
        "correction.",
        _sampling(result),
        _dash_note(shares),
        *map(names.said, list(notes.values())[:MOST_NOTES]),
    )
    return table(f"{MEASURE_NAMES[result.measure]} in each segment", columns, note=note)


def _bases(result: Segments) -> Table:
    bases = result.bases
    if (bases["effective_n"].round() == bases["rows"]).all():
        del bases["effective_n"]
    headings: Headings = {**BASE_COLUMNS, "r2": (r2_name(result.problem), "decimal3")}
    columns = [TableColumn(clip(result.by_label), bases.index), *columns_of(bases, headings)]
    reasons = _reasons(result)[:MOST_NOTES] if len(result.skipped) > MOST_REASONS else []
    return table("Bases of the segments", columns, note=sentences(*reasons))
