"""The importance measures of other tools, which are shown on request and in no report."""

from regreport.document.blocks import Block
from regreport.document.charts import Axis, Dots, Lines
from regreport.document.language.chances import r2_name
from regreport.document.language.naming import names_of
from regreport.document.parts import (
    MOST_CHARTED,
    Headings,
    TableColumn,
    columns_of,
    dots,
    figure,
    line,
    table,
)
from regreport.stats.analyses.alternatives import Alternatives, Dominance

MOST_LINES = 6
COLUMNS: Headings = {
    "johnson": ("Johnson", "decimal4"),
    "johnson_share": ("Johnson share", "percent1"),
    "pratt": ("Pratt", "decimal4"),
    "pratt_share": ("Pratt share", "percent1"),
    "first": ("Entered first", "decimal4"),
    "last": ("Entered last", "decimal4"),
}


def describe_alternatives(result: Alternatives) -> list[Block]:
    names, r2 = names_of(result.problem), r2_name(result.problem)
    frame = result.table.sort_values("johnson", ascending=False, kind="stable")
    shown = frame.head(MOST_CHARTED)
    finding = f"{names.quote(frame.index[0])} has the largest of Johnson’s relative weights"
    charted = ("johnson", "pratt", "first", "last")
    lanes = tuple(dots(COLUMNS[name][0], shown[name]) for name in charted)
    return [
        figure(
            result.problem,
            f"Other measures of importance, in units of {r2}",
            Dots(labels=tuple(names.of(shown.index)), series=lanes, axis=Axis(title=r2)),
            finding,
            "Dot chart of four measures for each term",
            len(shown) < len(frame) and f"The top {len(shown)} of {len(frame)}.",
        ),
        table(
            "Johnson’s, Pratt’s, first and last contributions",
            [TableColumn("Term", names.of(frame.index)), *columns_of(frame, COLUMNS)],
            note="Johnson’s and Pratt’s measures each add up to the R² that these terms add. "
            "Pratt’s can be negative.",
        ),
    ]


def describe_dominance(result: Dominance) -> list[Block]:
    names, frame = names_of(result.problem), result.table
    frame = frame.loc[frame.mean(axis=1).sort_values(ascending=False, kind="stable").index]
    first, r2 = frame.index[0], r2_name(result.problem)
    finding = "No term adds more than all the others at every size of model"
    if len(frame) == 1:
        finding = "With one term there is no other to compare it with"
    elif result.dominates.loc[first].sum() == len(frame) - 1:
        finding = f"{names.quote(first)} adds more than any other term at every size of model"
    lines = tuple(line(names.short[name], own) for name, own in frame.head(MOST_LINES).iterrows())
    across = Axis(title="Other terms in the model", format="count")
    sizes = [TableColumn(f"With {size}", gains, "decimal4") for size, gains in frame.items()]
    return [
        figure(
            result.problem,
            "Conditional dominance",
            Lines(lines=lines, x_axis=across, y_axis=Axis(title=f"Mean gain in {r2}")),
            finding,
            "Line chart of each term’s gain in R² by the size of the model",
            len(lines) < len(frame) and f"The top {len(lines)} of {len(frame)}.",
        ),
        table(
            f"Mean gain in {r2}, by the number of other terms in the model",
            [TableColumn("Term", names.of(frame.index)), *sizes],
            note="The mean of a row is the term’s LMG.",
        ),
    ]
