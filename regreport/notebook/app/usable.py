"""The columns that an analysis takes when its spec lists no predictors."""

from contextlib import suppress

from regreport.analysis import Analysis
from regreport.data.coding.codebook import read_codebook
from regreport.data.coding.scan import scan_columns
from regreport.data.names import resolve
from regreport.errors import RegreportError
from regreport.notebook.app.data_source import first_rows


def usable_columns(analysis: Analysis) -> tuple[str, ...]:
    dataset = analysis.dataset
    spec = resolve(dataset, analysis.spec)
    if spec.correlation_n is not None:  # a matrix is square, but for a column that names its rows
        names = list(dataset.columns)
        square = names[-len(first_rows(dataset, names)) :]
        return tuple(name for name in square if name != spec.response)
    try:
        roles = analysis.audit().table["role"]
    except RegreportError:  # a question is open, or these columns leave no rows
        with suppress(RegreportError):
            return tuple(read_codebook(dataset, analysis.spec).entries)[1:]
        return scan_columns(dataset, spec).usable
    return tuple(roles.index[roles == "predictor"])
