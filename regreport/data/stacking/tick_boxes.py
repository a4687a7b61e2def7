"""Questions that are exported as tick boxes: a brand's cell holds one value, or else is empty."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from regreport.data.coding.cells import Answer, to_answer
from regreport.data.dataset import Dataset


def find_tick_boxes(wide: Dataset, columns: Mapping[str, Sequence[str]]) -> frozenset[str]:
    """Of these questions, each given with its columns. On most data the first block settles it."""
    seen: dict[str, set[Answer]] = {name: set() for own in columns.values() for name in own}
    possible, gappy = set(columns), set[str]()
    for block in wide.map("Looking for tick boxes", list(seen), _first_values):
        for name, (values, has_gaps) in block.items():
            seen[name] |= values
            gappy |= {name} if has_gaps else set()
        possible = {q for q in possible if all(_is_tick(seen[name]) for name in columns[q])}
        if not possible:
            break
    return frozenset(
        question
        for question in possible
        if sum(bool(seen[name]) and name in gappy for name in columns[question]) > 1
    )


def _is_tick(values: set[Answer]) -> bool:
    return len(values) <= 1 and 0 not in values


def _first_values(block: pd.DataFrame) -> dict[str, tuple[set[Answer], bool]]:
    """Up to two of each column's values, and whether it has an empty cell."""
    return {
        str(name): (set(map(to_answer, cells.dropna().unique()[:2])), cells.hasnans)
        for name, cells in block.items()
    }


def as_yes_or_no(cells: pd.Series) -> pd.Series:
    answers = pd.Categorical.from_codes(cells.notna().to_numpy(np.int8), ["No", "Yes"])
    return pd.Series(answers, cells.index)
