"""Signs that a file was put together wrongly: repeats, and row numbers out of place."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from regreport.arrays import Ints
from regreport.data.coding.answers import Answers
from regreport.data.coding.entry import Entry, is_survey
from regreport.data.dataset import Dataset
from regreport.data.phrases import Sentence
from regreport.data.terms import Finding, Variable
from regreport.spec import Spec

_FEWEST_COUNTS = 5
_FEWEST_DISTINCT_ROWS = 20


def repeated_rows(dataset: Dataset, columns: Sequence[Answers], spec: Spec) -> Iterator[Finding]:
    """A file that was appended to itself. It costs a pass only if all counts share a factor."""
    counts = [rows for column in columns if not column.many for rows in column.counts.values()]
    copies = math.gcd(*counts)
    if copies < 2 or len(counts) < _FEWEST_COUNTS or spec.cluster is not None:
        return
    names = [column.name for column in columns]
    bits, distinct = zip(*dataset.map("Looking for repeated rows", names, _hash_bits), strict=True)
    copies = math.gcd(copies, *np.sum(bits, axis=0).tolist())
    if copies > 1 and max(distinct) >= _FEWEST_DISTINCT_ROWS:
        yield Finding(
            "repeated_rows",
            "serious",
            f"Every row is in the data {'twice' if copies == 2 else f'{copies} times'}, so the "
            "base is overstated and the results look more certain than they are.",
            advice="Remove the copies.",
        )


def _hash_bits(block: pd.DataFrame) -> tuple[Ints, int]:
    """How many rows set each bit of a hash. With k copies of every row, k divides all 64."""
    hashes = pd.util.hash_pandas_object(block, index=False).to_numpy()
    bits = np.unpackbits(hashes.view(np.uint8)).reshape(-1, 64)
    return bits.sum(axis=0, dtype=np.int64), len(np.unique(hashes))


def misplaced_row_numbers(
    entries: Sequence[Entry], weights: Answers | None, spec: Spec
) -> Iterator[Finding]:
    """Row numbers as weights, or among ratings. Among amounts they may be a trend or a rank."""
    suspects = [weights] if weights else []
    if is_survey(entries):
        suspects += [entry.answers for entry in entries if entry.scoring]
    for column in suspects:
        profile = column.profile
        counts_up = profile.whole and profile.high - profile.low + 1 == profile.rows
        # Ages may span as many years as there are rows. Identifiers do not repeat.
        if column.many and counts_up and profile.all_differ and column.name not in spec.numeric:
            yield Finding(
                "row_numbers",
                "serious",
                Sentence(
                    "{x} runs from {low:.0f} to {high:.0f}, one number for each row, like an "
                    "identifier. Two columns may have changed places.",
                    x=Variable(column.name, column.name).mention,
                    low=profile.low,
                    high=profile.high,
                ),
                (column.name,),
                "If it is meant, name it in the option numeric.",
            )
