"""All the measures of importance, and where they disagree with the p-values."""

from contextlib import suppress

import pandas as pd

from regreport.document.blocks import Block, Figure, Heading, Table
from regreport.document.charts import Dots
from regreport.document.formats import show
from regreport.document.language.bases import sample_note
from regreport.document.language.chances import is_linear
from regreport.document.language.claims import Claims, claims_for, measure_of
from regreport.document.language.naming import names_of
from regreport.document.language.wording import (
    MEASURE_NAMES,
    agree,
    count,
    p_value,
    sentences,
    series,
)
from regreport.document.parts import (
    MOST_CHARTED,
    SHARE_AXIS,
    Headings,
    TableColumn,
    columns_of,
    dots,
    figure,
    table,
    text,
    without_finding,
)
from regreport.document.sections import Draft
from regreport.document.sections.ranking import headline, ranking_figure, sampling_note
from regreport.document.sections.segments_section import segment_tables
from regreport.errors import UndefinedError
from regreport.spec import ReportSpec
from regreport.stats.analyses.checks.retests import Threat
from regreport.stats.analyses.claim_tests import is_too_well_separated
from regreport.stats.analyses.importance import ranks
from regreport.stats.analyses.intervals import Intervals
from regreport.stats.analyses.segments import segments
from regreport.stats.problem import Problem

MEASURE_COLUMNS: Headings = {
    "theil_bits": ("Theil bits", "decimal4"),
    "theil_share": ("Theil share", "percent1"),
    "theil_adjusted_share": ("Adjusted Theil share", "percent1"),
    "kruskal": ("Kruskal weight", "decimal4"),
    "lmg": ("LMG", "decimal4"),
    "lmg_share": ("LMG share", "percent1"),
}
RETESTS: dict[Threat, str] = {
    "uneven_spread": "p with robust errors (HC3)",
    "nesting": "p with clustered errors",
    "time_order": "p allowing for time order",
    "influence": "p without the unusual cases",
}
NOTABLE_GAP = 2
TOP_RANKS = 10
MOST_BARS_ALONE = 50


def write(problem: Problem, options: ReportSpec) -> Draft:
    claims = claims_for(problem, measure_of(problem, options))
    frame = _ordered(claims)
    blocks: list[Block] = [text(_information(problem, frame), _explanation(claims))]
    if claims.test.passes and len(frame) > 1 and is_linear(problem):
        blocks.append(_comparison(claims, frame))
    blocks += _tables(claims, frame)
    if problem.spec.by is not None and "segments" in options.sections:
        with suppress(UndefinedError):
            blocks += segment_tables(segments(problem, claims.measure, options.min_base))
    return Draft(_first_place(claims, frame), blocks)


def _first_place(claims: Claims, frame: pd.DataFrame) -> str:
    """The front page ranks by one measure; this says whether the others bear it out."""
    if claims.checks.overturn in ("influence", "curve"):
        return "These are the shares of the model as fitted, which the key findings overturn"
    if not claims.test.testable and is_too_well_separated(claims.problem):
        return "These shares cannot be tested, because the answers are perfectly separated"
    if not claims.test.passes:
        return "These shares may reflect nothing but chance"
    names = names_of(claims.problem)
    if len(frame) == 1:
        return f"{names.quote(frame.index[0])} is the only term to credit"
    measures = frame[[f"{claims.measure}_share", *MEASURE_COLUMNS]].dropna(axis=1)
    firsts = measures.idxmax().unique().tolist()
    if len(firsts) == 1:
        return f"Every measure puts {names.quote(firsts[0])} first"
    return f"The measures disagree on first place: {names.listed(firsts, 3, 'or')}"


def _information(problem: Problem, frame: pd.DataFrame) -> str:
    carry = agree(len(frame), "The term carries", f"The {count(len(frame), 'term')} carry")
    further = "a further " if problem.forced.any() else ""
    bits, response = show(frame["theil_bits"].sum(), "decimal2"), names_of(problem).response
    if not is_linear(problem):
        return (
            f"{carry} {further}{bits} bits of information about {response}. In this model Theil’s "
            "and LMG’s shares are the same, since both divide up the fall in deviance."
        )
    return (
        f"{carry} {further}{bits} bits of information about {response}, where each bit halves the "
        f"{problem.model.explained} left unexplained."
    )


def describe(claims: Claims) -> list[Block]:
    """For a result on its own, which has no front page to show its ranking."""
    finding = headline(claims)
    if claims.result.order is not None:
        finding = "Shares for one order of entry, in which earlier terms take what they share"
    return [
        Heading(text=finding, level=3),
        *without_finding([ranking_figure(claims, finding, MOST_BARS_ALONE)], finding),
        text(_explanation(claims)),
        *_tables(claims, _ordered(claims)),
    ]


def _ordered(claims: Claims) -> pd.DataFrame:
    return claims.result.table.loc[[driver.name for driver in claims.drivers]]


def _explanation(claims: Claims) -> str:
    problem, result, names = claims.problem, claims.result, names_of(claims.problem)
    if result.order is not None:
        how = f"The terms enter in this order: {names.listed(result.order, 12)}."
    elif len(claims.drivers) == 1:
        how = "With one term to credit, its share is the whole."
    else:
        orders = "all orders" if result.exact else "a sample of the orders"
        how = f"Each term is credited with what it adds, averaged over {orders} of entry."
    forced = problem.named(problem.forced)
    verdict = f"does not pass ({p_value(claims.test.p)})" if claims.test.testable else "cannot run"
    return sentences(
        how,
        any(driver.interaction for driver in claims.drivers)
        and "An interaction always enters after both its predictors.",
        bool(forced)
        and f"{names.listed(forced)} always {agree(forced, 'enters', 'enter')} first, and "
        f"{agree(forced, 'has', 'have')} no share.",
        claims.measure == "theil_adjusted"
        and "A term with many columns earns bits from noise alone, so the ranking uses the "
        "adjusted share, which takes those off.",
        not problem.intercept and "Importance is always measured with an intercept.",
        not claims.test.passes and f"The overall test {verdict}, so there is no ranking.",
    )


def _comparison(claims: Claims, frame: pd.DataFrame) -> Figure:
    names = names_of(claims.problem)
    measures = dict.fromkeys((claims.measure, "theil", "lmg"))
    gaps = frame["theil_share"] - frame["lmg_share"]
    widest = gaps.abs().idxmax()
    if abs(gaps[widest]) < 0.01:
        finding = "Theil’s and LMG’s shares agree to within one percentage point"
    else:
        both = (show(frame.at[widest, f"{own}_share"], "percent1") for own in ("theil", "lmg"))
        finding = f"Theil’s and LMG’s shares differ most for {names.quote(widest)}: {series(both)}"
    shown = frame.head(MOST_CHARTED)
    lanes = tuple(dots(MEASURE_NAMES[measure], shown[f"{measure}_share"]) for measure in measures)
    return figure(
        claims.problem,
        "Shares of information (Theil) and of R² (LMG)",
        Dots(labels=tuple(names.of(shown.index)), series=lanes, axis=SHARE_AXIS),
        finding,
        "Dot chart of each term’s shares",
        "LMG is also known as Shapley regression or general dominance.",
        len(shown) < len(frame) and f"The top {len(shown)} of {len(frame)} terms are shown.",
        sampling_note(claims),
    )


def _tables(claims: Claims, frame: pd.DataFrame) -> list[Table]:
    terms = TableColumn("Term", names_of(claims.problem).of(frame.index))
    signs = TableColumn("Direction", frame["direction"].str.capitalize())
    note = sentences(
        "Direction is that of the codes, and unclear for categories, for curves, or where the "
        "correlation and the coefficient disagree.",
        bool(claims.problem.interactions)
        and "An interaction has none, and nor has a predictor whose link it clearly reverses.",
        sampling_note(claims),
    )
    columns = [terms, *columns_of(frame, MEASURE_COLUMNS), signs]
    tables = [table(f"Measures of importance{claims.sampled}", columns, note=note)]
    if claims.test.passes and len(frame) > 1:
        tables.append(_ranks(claims, frame, terms))
    return tables + _retested(claims)


def _retested(claims: Claims) -> list[Table]:
    """Both tests of each term on which they disagree."""
    problem, verdict = claims.problem, claims.checks.verdict
    doubted = [driver.name for driver in claims.drivers if driver.name in verdict.doubted]
    if not doubted:
        return []
    columns = [
        TableColumn("Term", names_of(problem).of(doubted)),
        TableColumn("p", claims.result.table["p"][doubted], "p"),
        *(TableColumn(RETESTS[threat], p[doubted], "p") for threat, p in verdict.retested.items()),
    ]
    note = (
        "Each p is from the full model, uncorrected. A link is clear only if it passes every test "
        "after Holm’s correction."
    )
    return [table("Links that do not survive a check", columns, note=note)]


def _ranks(claims: Claims, frame: pd.DataFrame, terms: TableColumn) -> Table:
    result, share = claims.result, f"{claims.measure}_share"
    frame = frame.assign(rank=range(1, len(frame) + 1), p_rank=ranks(frame["p_rank"].to_numpy()))
    resamples = ""
    if isinstance(result, Intervals):
        frame.update(result.ranking(claims.measure).drop(columns="rank"))
        resamples = sentences(
            f"Limits are from {result.resamples:,} bootstrap resamples. A share cannot be "
            "negative, so limits above zero are no evidence that a term matters.",
            sample_note(claims.problem, "The resamples"),
        )
    headings: Headings = {
        share: (MEASURE_NAMES[claims.measure], "percent1"),
        f"{share}_low": (f"Lower {claims.problem.confidence}", "percent1"),
        f"{share}_high": (f"Upper {claims.problem.confidence}", "percent1"),
        "rank": ("Rank", "count"),
        "rank_low": ("Best rank", "count"),
        "rank_high": ("Worst rank", "count"),
        "tier": ("Tier", "count"),
        "p": ("p", "p"),
        "p_rank": ("Rank by p", "count"),
    }
    return table(
        f"Ranks by share and by p-value{claims.sampled}",
        [terms, *columns_of(frame, headings)],
        finding=_disagreement(claims, frame) if frame["p"].notna().all() else None,
        note=sentences("p is from the full model, uncorrected.", resamples, sampling_note(claims)),
    )


def _disagreement(claims: Claims, frame: pd.DataFrame) -> str:
    # Among the last ranks any order is noise, so a gap counts for more near the top.
    better = frame[["rank", "p_rank"]].min(axis=1)
    gaps = (frame["p_rank"] - frame["rank"]).abs()[better <= TOP_RANKS]
    if gaps.max() < NOTABLE_GAP:
        what = "order" if len(frame) <= TOP_RANKS else f"top {TOP_RANKS}"
        return f"Ranking by p-value gives {'nearly ' if gaps.any() else ''}the same {what}"
    name = (gaps[gaps >= NOTABLE_GAP] / better**0.5).idxmax()
    return (
        f"{names_of(claims.problem).quote(name)} is number {frame.at[name, 'rank']} by "
        f"share, but number {frame.at[name, 'p_rank']} by p-value"
    )
