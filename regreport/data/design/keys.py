"""Columns that may tie rows together, in the model or not: identifiers, dates and periods."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Ints
from regreport.data import vocabulary
from regreport.data.coding.answers import Answers, stated_missing
from regreport.data.coding.cells import AnswerSet, read_column
from regreport.data.dataset import Outcome
from regreport.data.design.coded import Design
from regreport.data.design.coder import Coder, cluster_numbers
from regreport.data.ordering import holds_dates
from regreport.data.terms import Rows
from regreport.data.vocabulary.periods import are_years, is_time_name

MOST_POINTS = 11
"""A column with no more values than this may be a rating."""
MOST_PREDICTORS_TRIED = 20


def possible_identifiers(design: Design) -> list[str]:
    """Those that the first pass left open. Strata and categories in the model are allowed for."""
    spec, scanned = design.spec, design.codebook.scan.answers
    modelled = {variable.name: variable for variable in design.variables}
    roles, unused, predictors = (spec.response, spec.weights, spec.strata, spec.wave), [], []
    for name in design.dataset.columns:
        answers, variable = scanned.get(name), modelled.get(name)
        if name in roles or (answers and not _may_identify(answers)):
            continue
        if variable is None:
            unused += [] if _is_rating(design, name) else [name]
        elif answers and not (variable.levels or variable.scale) and _has_many_values(answers):
            predictors.append(name)
    predictors.sort(key=lambda name: vocabulary.name_kind(name) is None)
    return unused + predictors[:MOST_PREDICTORS_TRIED]


def _is_rating(design: Design, name: str) -> bool:
    """Of a column that is not in the model: by its labels, or as another item on a scale in it."""
    if vocabulary.known_scale(design.dataset.columns[name].value_labels.values()):
        return True
    answers = design.codebook.scan.answers.get(name)
    if answers is None or answers.many or vocabulary.name_kind(name) or name == design.spec.by:
        return False
    if answers.texts:
        return bool(vocabulary.known_scale(map(answers.label, answers.texts)))
    scales = (variable.scale for variable in design.variables if variable.scale)
    return any(all(own.low <= n <= own.high for n in answers.numbers) for own in scales)


def _may_identify(answers: Answers) -> bool:
    return bool(answers.answered) and (answers.profile.whole or bool(answers.profile.texts))


def _has_many_values(answers: Answers) -> bool:
    return answers.many or len(answers.counts) > MOST_POINTS


def possible_times(design: Design) -> list[str]:
    """Columns that the first pass saw as dates or periods, and those that it did not read."""
    scan, spec = design.codebook.scan, design.spec
    return [
        name
        for name in design.dataset.columns
        if name not in (spec.response, spec.weights)
        and (name not in scan.answers or is_time(name, scan.sample.frame[name]))
    ]


def is_time(name: str, column: pd.Series) -> bool:
    """By a glance at its first cells. Numbers need a period's name, or to count off the years."""
    if is_time_name(name) or holds_dates(column):
        return True
    if column.dtype.kind not in "fiu":
        return False
    first = column.iloc[:20].to_numpy(float, na_value=np.nan)
    return are_years(first.tolist()) and bool(np.all(np.abs(np.diff(first)) == 1))


def non_identifiers(design: Design, name: str) -> AnswerSet:
    """The column's missing codes, whose rows have nothing in common."""
    answers = design.codebook.scan.answers.get(name)
    return answers.missing if answers else stated_missing(design.dataset.columns[name], design.spec)


def identifiers_of(column: pd.Series, missing: AnswerSet) -> tuple[Ints, Ints]:
    """The positions of the cells that hold one, and their `cluster_numbers`."""
    filled = np.flatnonzero(~_unidentified(column, missing))
    return filled, cluster_numbers(column)[filled]


def _unidentified(column: pd.Series, missing: AnswerSet) -> Bools:
    blank = column.isna().to_numpy()
    return blank | missing.find(read_column(column)) if missing else blank


def map_with_keys(
    design: Design, keys: Sequence[str], work: Callable[[Rows, pd.DataFrame], Outcome]
) -> Iterator[Outcome]:
    """As `Design.map_model`, and `work` also gets these columns of those rows, as read."""
    coder, complete = design.model_coding()
    columns = list(dict.fromkeys([*coder.columns, *keys]))
    run = partial(_run_with_keys, coder, complete, list(keys), work)
    for outcomes in design.dataset.map("Checking the rows", columns, run):
        yield from outcomes


def _run_with_keys(
    coder: Coder,
    complete: Callable[[Rows], Rows],
    keys: list[str],
    work: Callable[[Rows, pd.DataFrame], Outcome],
    block: pd.DataFrame,
) -> list[Outcome]:
    block = block.reset_index(drop=True)
    return coder.run(
        lambda rows: work(complete(rows), block[keys].iloc[rows.index]), block[coder.columns]
    )


@dataclass(frozen=True)
class _ClusteringCoder(Coder):
    """Unlike the option `cluster` it drops no row: those with no identifier stand alone."""

    key: str = ""
    missing: AnswerSet = field(default_factory=AnswerSet)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*super().columns, self.key]))

    def run(self, work: Callable[[Rows], Outcome], block: pd.DataFrame) -> list[Outcome]:
        numbers = cluster_numbers(block[self.key])
        blank = _unidentified(block[self.key], self.missing)
        if blank.any():
            own = pd.util.hash_pandas_object(block).to_numpy().view(np.int64)
            numbers = np.where(blank, own, numbers)
        return super().run(
            lambda rows: work(replace(rows, clusters=numbers[rows.index], strata=None)),
            block.reset_index(drop=True),
        )


def clustered_on(design: Design, key: str) -> Design:
    """The same rows and terms, in clusters by this column."""
    coder = _ClusteringCoder(**vars(design._coder), key=key, missing=non_identifiers(design, key))
    spec = design.spec.model_copy(update={"cluster": key, "strata": None, "errors": "classical"})
    return replace(design, spec=spec, _coder=coder)
