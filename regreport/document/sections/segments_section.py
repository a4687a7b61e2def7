"""What differs between segments or waves."""

import re

import pandas as pd

from regreport.document.blocks import Block, Figure, Table
from regreport.document.charts import Dots
from regreport.document.language.bases import base
from regreport.document.language.chances import r2_name
from regreport.document.language.claims import measure_of
from regreport.document.language.naming import clip, names_of
from regreport.document.language.wording import (
    MEASURE_NAMES,
    agree,
    capital,
    count,
    number,
    p_value,
    percent,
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
from regreport.document.sections import Draft, NotApplicable
from regreport.spec import ReportSpec
from regreport.stats.analyses.segments import Segments, segments
from regreport.stats.problem import Problem

MOST_SERIES = 5
MOST_COMPARED = 8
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
        raise NotApplicable("No column was named to divide the cases into segments.")
    return describe(segments(problem, measure_of(problem, options), options.min_base))


def describe(result: Segments) -> Draft:
    names, tests, compared = names_of(result.problem), result.tests, result.compared
    by = quoted(clip(result.by_label))
    shares = _by_segment(result, compared)
    shares = shares.loc[shares.mean(axis=1).sort_values(ascending=False, kind="stable").index]
    differing = tests[tests["differs"]].sort_values("p", kind="stable")
    tested = tests["p"].notna().any()

    if len(compared) < 2:
        headline = f"There are too few usable segments to compare the drivers by {by}"
    elif len(tests) == 1:
        headline = f"How much {names.quote(tests.index[0])} explains, by {by}"
    elif len(differing):
        who = names.listed(differing.index, 3)
        headline = f"The importance of {who} differs by {by}"
    elif tested:
        headline = f"No driver’s importance differs reliably by {by}"
    else:
        headline = f"Shares by {by}, with the differences untested"

    points = [
        point(
            f"{names.short[name]}:",
            f"{percent(shares.at[name, row['highest']])} in {quoted(row['highest'])}, against "
            f"{percent(shares.at[name, row['lowest']])} in {quoted(row['lowest'])} "
            f"({p_value(row['p_holm'])}, corrected{'' if result.exact else '; sampled'}).",
        )
        for name, row in differing.head(MOST_DESCRIBED).to_dict("index").items()
    ]
    if rest := differing.index[MOST_DESCRIBED:].tolist():
        also = f"{agree(rest, 'Also differs', 'Also differ')}:"
        points.append(point(also, f"{names.listed(rest, MOST_NOTES)}."))
    blocks = [*_warnings(result, compared), *remarks(points)]
    if len(compared) > 1 and len(tests) > 1:
        blocks.append(text(_reading(tests)))
    if compared and len(tests) > 1:
        blocks.append(_figure(result, shares, differing.index.tolist(), headline))
        blocks.append(_shares(result, shares))
    blocks.append(_bases(result))
    return Draft(headline, blocks)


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
    if len(result.skipped) > MOST_REASONS:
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
    return "" if result.exact else "Shares are sampled from the orders of entry."


def _figure(result: Segments, shares: pd.DataFrame, differing: list[str], finding: str) -> Figure:
    names = names_of(result.problem)
    wanted = list(dict.fromkeys([*differing, *shares.index]))[:MOST_COMPARED]
    terms, compared = [name for name in shares.index if name in wanted], shares.columns.tolist()
    labels = tuple(
        names.short[name] + (" (differs)" if name in differing else "") for name in terms
    )
    limits = [
        _by_segment(result, compared, side).loc[terms]
        for side in ("_low", "_high")
        if f"{result.measure}_share{side}" in result.table
    ]
    few = len(compared) <= MOST_SERIES
    if few:
        frames = [shares.loc[terms], *limits]
        lanes = tuple(dots(segment, *(own[segment] for own in frames)) for segment in compared)
    else:
        summaries = {"Lowest segment": "min", "Middle segment": "median", "Highest segment": "max"}
        shown = shares.loc[terms]
        lanes = tuple(dots(name, shown.agg(summary, axis=1)) for name, summary in summaries.items())
    note = sentences(
        few and bool(limits) and f"Lines are {result.problem.confidence} intervals.",
        len(terms) < len(shares)
        and f"Of the {len(shares)} drivers, {number(len(terms))} are shown.",
        _sampling(result),
    )
    return Figure(
        finding=finding,
        title=f"{MEASURE_NAMES[result.measure]} by {clip(result.by_label)}",
        alt=f"Each driver’s share in {series(compared, 6)}. {finding}.",
        chart=Dots(labels=labels, series=lanes, axis=SHARE_AXIS),
        base=f"{base(result.problem)} Each segment’s base is in the table of bases.",
        note=note or None,
    )


def _shares(result: Segments, shares: pd.DataFrame) -> Table:
    names, alpha = names_of(result.problem), result.problem.confidence.alpha
    tests, largest = result.tests.loc[shares.index], shares.max(axis=None) or 1
    # One note for a driver, however many segments it is left out of.
    notes = {found.columns: found for found in result.findings if found.severity == "note"}
    differing = {row for row, differs in enumerate(tests["differs"]) if differs}
    columns = [
        TableColumn("Driver", names.of(shares.index), strong=differing),
        *(
            TableColumn(segment, own, "percent1", shades=numbers(0.7 * own / largest))
            for segment, own in shares.items()
        ),
    ]
    if tested := tests["p_holm"].notna().any():
        columns.append(TableColumn("Holm p", tests["p_holm"], "p", strong=differing))
    note = sentences(
        bool(tested)
        and f"A Holm p below {alpha:g} shows that the driver’s share differs by segment.",
        _sampling(result),
        bool(shares.isna().any(axis=None)) and "A dash marks a driver left out of a segment.",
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
