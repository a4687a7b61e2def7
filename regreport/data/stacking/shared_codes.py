"""One set of codes for a question whose columns each declare their own."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from regreport.data.dataset import Column
from regreport.data.names import fold
from regreport.data.stacking.grid_questions import GridQuestion, Member
from regreport.errors import DataError

Code = float | str
_SELECTED = "Selected"


def merged_column(
    question: GridQuestion, members: Sequence[Member], columns: Mapping[str, Column]
) -> Column:
    """Its codes are those of `members`, the earlier first."""
    labels: dict[Code, str] = {}
    for member in members:
        known = set(map(fold, labels.values()))
        own = _value_labels(member, columns[member.column])
        labels = {code: label for code, label in own.items() if fold(label) not in known} | labels
    every = [columns[member.column] for member in question.members]
    first = columns[members[0].column]
    return Column(
        question.name,
        question.label,
        {code: labels[code] for code in (*first.value_labels, *labels)},
        tuple(dict.fromkeys(span for own in every for span in own.missing_ranges)),
        tuple(dict.fromkeys(text for own in every for text in own.missing_texts)),
        first.measure,
        first.duration,
    )


def _value_labels(member: Member, column: Column) -> dict[Code, str]:
    """Where a ticked box is labelled with its brand, it is labelled alike for all."""
    if not member.is_named:
        return dict(column.value_labels)
    brand = re.compile(rf"(?<!\w){re.escape(member.brand)}(?!\w)", re.IGNORECASE)
    return {
        code: _SELECTED if brand.fullmatch(label.strip()) else brand.sub("it", label)
        for code, label in column.value_labels.items()
    }


def translation(member: Member, column: Column, merged: Column) -> dict[Code, Code]:
    """The column's codes that the merged column has under another number, as its labels show."""
    own = _value_labels(member, column)
    ours, theirs = _codes_by_label(own), _codes_by_label(merged.value_labels)
    moved = {code: theirs[label] for label, code in ours.items() if theirs.get(label, code) != code}
    for code in own.keys() & moved.values() - moved.keys():
        raise DataError(
            f"{column.name!r} cannot be stacked with the other columns of {merged.name!r}: its "
            f"answers are coded differently, so that {own[code]!r} would be taken for "
            f"{merged.value_labels[code]!r}. Give them the same codes in the data."
        )
    return moved


def _codes_by_label(labels: Mapping[Code, str]) -> dict[str, Code]:
    uses = Counter(map(fold, labels.values()))
    return {fold(label): code for code, label in labels.items() if uses[fold(label)] == 1}
