"""Which selection method to trust for these data: part of the method comparison."""

from regreport.document.blocks import Block, Figure
from regreport.document.charts import Axis, Bar, Bars, Guide
from regreport.document.language.bases import base
from regreport.document.language.wording import (
    METHOD_NAMES,
    SEARCHES_CUT_SHORT,
    capital,
    method_name,
    percent,
    series,
)
from regreport.document.parts import Headings, TableColumn, columns_of, table, text
from regreport.stats.analyses.recovery import RELIABLE, Recovery

COLUMNS: Headings = {
    "found": ("Found exactly", "percent1"),
    "false_inclusions": ("False inclusions per model", "decimal2"),
    "omissions": ("Omissions per model", "decimal2"),
}


def _verdict(result: Recovery) -> str:
    shares = result.table["found"]
    best, found = method_name(result.best), percent(shares.max())
    if (shares == 1).all():
        return "Every method finds every planted model"
    if (shares >= RELIABLE).all():
        least = int(100 * shares.min() + 1e-9)
        return f"Every method is reliable here: each finds at least {least}% of the models"
    if result.reliable:
        return f"Trust {best} here: it finds {found} of planted models exactly"
    if not shares.any():
        return "No method is reliable here: none finds any planted model exactly"
    return f"No method is reliable here: the best, {best}, finds {found} of planted models exactly"


def describe(result: Recovery, *, charted: bool = True) -> list[Block]:
    frame = result.table.sort_values("found", ascending=False, kind="stable")
    best, found, level = frame.loc[result.best], frame["found"], result.level_with_best
    labels = [METHOD_NAMES[method] for method in frame.index]
    opening = text(
        f"Every method was tried on {result.planted:,} known models, planted in these predictors "
        "at the effect sizes and noise that the data suggest.",
        best["found"] < 1
        and f"On average the best, {method_name(result.best)}, keeps "
        f"{best['false_inclusions']:.2f} terms that do not belong and misses "
        f"{best['omissions']:.2f} that do.",
        result.reliable
        and 0 < len(level) < len(frame) - 1
        and f"{capital(series(map(method_name, level), 9))} did about as well.",
        not result.reliable
        and "Read any chosen model as one of several that fit about equally well.",
    )
    columns = [TableColumn("Method", labels), *columns_of(frame, COLUMNS)]
    verdict = _verdict(result) + ("" if result.proven else " (not proven)")
    title = "How often each method finds a planted model"
    note = f"A method is called reliable if it finds at least {RELIABLE:.0%}."
    note += "" if result.proven else f" {SEARCHES_CUT_SHORT}"
    listing = table(title, columns, finding=verdict, note=note)
    if not charted:
        return [opening, listing]
    bars = tuple(
        Bar(label=label, value=value, tone="main" if method == result.best else "muted")
        for label, (method, value) in zip(labels, found.items(), strict=True)
    )
    guides = (Guide(axis="x", at=RELIABLE, label="Reliable"),)
    figure = Figure(
        finding="",
        title="Planted models found exactly",
        alt=f"Bar chart by method. {verdict}.",
        chart=Bars(bars=bars, axis=Axis(format="percent"), guides=guides),
        base=base(result.problem),
    )
    return [opening, listing, figure]
