"""The blocks that show one result: the same that the report's sections are made of."""

from collections.abc import Callable, Sequence
from functools import partial, singledispatch
from typing import Any, get_type_hints

from regreport.document.blocks import Block, Callout, Heading, paragraph
from regreport.document.language.claims import claims_of
from regreport.document.language.naming import names_of
from regreport.document.parts import TableColumn, table, with_note, without_finding
from regreport.document.sections import (
    Draft,
    collinearity_section,
    correlations_section,
    data_section,
    importance_section,
    models_view,
    recovery_view,
    regression_section,
    scores_section,
    segments_section,
    selection_section,
    stability_section,
    what_if_section,
)
from regreport.document.sections.alternatives_view import describe_alternatives, describe_dominance
from regreport.result import Result
from regreport.stats.analyses.audit import Audit
from regreport.stats.analyses.importance import Importance
from regreport.stats.analyses.recovery import Recovery

MOST_ROWS = 60


@singledispatch
def blocks_of(result: Result) -> tuple[Block, ...]:
    """A result with no view of its own shows the head of its table."""
    frame = result.table
    head = frame.head(MOST_ROWS).reset_index()
    columns = [
        TableColumn(str(name), own, "number")
        if own.dtype.kind in "biuf"
        else TableColumn(str(name), map(str, own))
        for name, own in head.items()
    ]
    note = f"The first {len(head)} of {len(frame):,} rows." if len(head) < len(frame) else None
    return (table(type(result).__name__, columns, note=note),)


def _shown(describe: Callable[[Any], Draft | Sequence[Block]], result: Any) -> tuple[Block, ...]:
    content = describe(result)
    if isinstance(content, Draft):
        heading = Heading(text=content.headline or "", level=3)
        content = [heading, *without_finding(content.blocks, content.headline)]
    return with_note(content, names_of(result.problem).stems) or tuple(content)


@blocks_of.register
def _audit(result: Audit) -> tuple[Block, ...]:
    advice = [paragraph(own) for own in dict.fromkeys(f.advice for f in result.findings) if own]
    tips = [Callout(tone="note", title="What you can do", content=tuple(advice))] if advice else []
    return (*_shown(data_section.describe, result), *tips)


def _importance(result: Importance) -> list[Block]:
    return importance_section.describe(claims_of(result, result.measure))


# As with `register`, each function's first annotation says which kind of result it shows.
for _describe in (
    correlations_section.describe,
    regression_section.describe,
    collinearity_section.describe,
    selection_section.describe_subsets,
    selection_section.describe_selection,
    selection_section.describe_comparison,
    _importance,
    stability_section.describe,
    segments_section.describe,
    scores_section.describe,
    what_if_section.describe,
    describe_alternatives,
    describe_dominance,
    models_view.describe_hierarchy,
    models_view.describe_side_by_side,
):
    _kind, *_ = get_type_hints(_describe).values()
    blocks_of.register(_kind, partial(_shown, _describe))
blocks_of.register(Recovery, lambda result: tuple(recovery_view.describe(result)))
