"""Which selection method to trust for these data: part of the method comparison."""

import pandas as pd

from regreport.document.blocks import Block, Figure
from regreport.document.charts import Axis, Dots, Guide
from regreport.document.language.bases import base
from regreport.document.language.wording import (
    METHOD_NAMES,
    SEARCHES_CUT_SHORT,
    method_name,
    percent,
    sentences,
    series,
    unless_proven,
)
from regreport.document.parts import Headings, TableColumn, columns_of, dots, table, text
from regreport.stats.analyses.recovery import RELIABLE, Recovery

RATES: Headings = {
    "found": ("Found exactly", "percent"),
    "found_low": ("Range from", "percent"),
    "found_high": ("Range to", "percent"),
}
MISTAKES: Headings = {
    "false_inclusions": ("Terms wrongly kept", "decimal2"),
    "omissions": ("Terms wrongly left out", "decimal2"),
}


def _finding(result: Recovery) -> str:
    table, verdicts, best = result.table, result.verdicts, method_name(result.best)
    if (verdicts == "reliable").all():
        return "Every method is reliable here"
    if result.reliable:
        low, high = map(percent, table.loc[result.best, ["found_low", "found_high"]])
        return (
            f"Trust {best} here: its chance of finding exactly the right terms is {low} to {high}"
        )
    if (verdicts == "unreliable").all():
        return "Every method is unreliable at finding exactly the right terms here"
    if (verdicts == "uncertain").sum() == 1:
        method = method_name(verdicts.index[verdicts == "uncertain"][0])
        return f"Only {method} may be reliable here, and these data cannot settle whether it is"
    return "These data cannot settle which method is reliable at finding exactly the right terms"


def _opening(result: Recovery, verdicts: pd.Series) -> Block:
    others = verdicts.index[verdicts == "reliable"].drop(result.best, errors="ignore")
    also = series(map(method_name, others), 9)
    return text(
        f"Every method was tried on {result.planted:,} simulated data sets with these predictors, "
        "where the right terms are known.",
        "The data leave open how strong each effect is, so the simulations run from weak effects "
        "to strong ones, and each method’s success is a range.",
        0 < len(others) < len(verdicts) - 1 and f"You can also trust {also}.",
        not result.reliable
        and "Read a chosen model as one of several that fit about equally well, and its weakest "
        "terms as open to doubt.",
    )


def describe(result: Recovery, *, charted: bool = True) -> list[Block]:
    frame = result.table.sort_values("found", ascending=False, kind="stable")
    verdicts = result.verdicts[frame.index]
    labels = tuple(METHOD_NAMES[method] for method in frame.index)
    columns = [
        TableColumn("Method", labels),
        *columns_of(frame, RATES),
        TableColumn("Verdict", verdicts.str.capitalize()),
        *columns_of(frame, MISTAKES),
    ]
    finding = _finding(result) + unless_proven(result.proven)
    note = sentences(
        "One term too many or too few counts as a miss.",
        f"A method is reliable if its whole range is at least {RELIABLE:.0%}, and unreliable if "
        "its whole range is below that.",
        "The other figures are averages over the simulations, so go by the range.",
        not result.proven and SEARCHES_CUT_SHORT,
    )
    title = "How often each method finds exactly the right terms"
    blocks = [_opening(result, verdicts), table(title, columns, finding=finding, note=note)]
    if not charted:
        return blocks
    chart = Dots(
        labels=labels,
        series=(dots("Found exactly", frame["found"], frame["found_low"], frame["found_high"]),),
        axis=Axis(format="percent", covers=(0, 1)),
        guides=(Guide(axis="x", at=RELIABLE, label="Reliable"),),
    )
    figure = Figure(
        finding="",
        title="Each method’s success, with its range",
        alt=f"Dot chart with a range for each method. {finding}.",
        chart=chart,
        base=base(result.problem),
    )
    return [*blocks, figure]
