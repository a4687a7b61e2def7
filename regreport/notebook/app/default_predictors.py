"""The columns that are ticked until the user chooses the predictors."""

from contextlib import closing, suppress

import pandas as pd

from regreport.analysis import Analysis
from regreport.data.coding.codebook import read_codebook
from regreport.data.coding.scan import scan_columns
from regreport.data.dataset import Dataset
from regreport.data.names import resolve
from regreport.errors import RegreportError


def usable_columns(analysis: Analysis) -> tuple[str, ...]:
    dataset = analysis.dataset
    spec = resolve(dataset, analysis.spec)
    if spec.correlation_n is not None:  # a matrix is square, but for a column that names its rows
        names = list(dataset.columns)
        square = names[-len(_first_rows(dataset, names)) :]
        return tuple(name for name in square if name != spec.response)
    try:
        roles = analysis.audit().table["role"]
    except RegreportError:  # a question is open, or these columns leave no rows
        with suppress(RegreportError):
            return tuple(read_codebook(dataset, analysis.spec).entries)[1:]
        return scan_columns(dataset, spec).usable
    return tuple(roles.index[roles == "predictor"])


def _first_rows(dataset: Dataset, columns: list[str]) -> pd.DataFrame:
    """The first block, which is all of a file of ordinary size."""
    blocks = (block for block in dataset.map("Reading the values", columns, lambda block: block))
    with closing(blocks):
        return next(blocks)
