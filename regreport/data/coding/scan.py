"""The first pass: a profile of each column that the analysis may use, and a sample of the rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from regreport.arrays import Bools
from regreport.data import vocabulary
from regreport.data.coding.answers import (
    Answers,
    named_answers,
    request_for,
    sort_answers,
    value_labels,
)
from regreport.data.coding.cells import AnswerSet, Cells, read_block, read_days, to_answer
from regreport.data.coding.matching import Known, mismatch
from regreport.data.coding.profile import MAX_LEVELS, Profile, Request, profile_cells
from regreport.data.coding.roles import reason_to_leave_out
from regreport.data.coding.sample import Draw, RowSample, Sampler
from regreport.data.coding.weights import is_named_as_weights
from regreport.data.dataset import Dataset
from regreport.data.names import ROLES, match_names, named_predictors
from regreport.errors import DataError, SpecError
from regreport.spec import Spec

MAX_COLUMNS = 5_000
_TRUTH = {"false": 0.0, "true": 1.0}


@dataclass(frozen=True)
class Scan:
    """Each column judged by itself."""

    answers: Mapping[str, Answers]
    """Of the candidate predictors, the response, `by`, `wave`, and any likely weights."""
    usable: tuple[str, ...]
    left_out: Mapping[str, str]
    """The other candidates, and why."""
    filters: Mapping[str, AnswerSet]
    sample: RowSample
    """Of the rows that pass the filters."""


def scan_columns(dataset: Dataset, spec: Spec) -> Scan:
    """`spec` is as `resolve` gives it."""
    roles, named = {getattr(spec, role) for role in ROLES}, named_predictors(spec)
    candidates = spec.predictors or [n for n in dataset.columns if n not in roles or n in named]
    refuse_width(len(candidates))
    _refuse_idle_recodes(spec, candidates)
    filters = _filters(dataset, spec)
    unused_weights = () if spec.weights else filter(is_named_as_weights, dataset.columns)
    names = [*candidates, spec.response, spec.weights, spec.by, spec.wave, *unused_weights]
    profiles, sample = _profiles(dataset, [name for name in names if name], filters, spec)
    answers = {name: sort_answers(dataset.columns[name], profiles[name], spec) for name in profiles}
    asked = answers[spec.response].answered
    if not asked:
        raise DataError(
            f"No rows are left: the response {spec.response!r} has no answers. Check the column, "
            "and the options where and missing_codes."
        )
    tools = {} if spec.predictors else vocabulary.tool_columns(dataset.columns)
    reasons = {
        name: reason_to_leave_out(answers[name], spec, tools, named=name in named, asked=asked)
        for name in candidates
    }
    left_out = {name: reason for name, reason in reasons.items() if reason}
    usable = tuple(name for name in candidates if name not in left_out)
    return Scan(answers, usable, left_out, filters, sample)


def passes(filters: Mapping[str, AnswerSet], cells: Mapping[str, Cells]) -> Bools:
    return np.logical_and.reduce([kept.find(cells[name]) for name, kept in filters.items()])


def _filters(dataset: Dataset, spec: Spec) -> dict[str, AnswerSet]:
    filters = {}
    for name, typed in spec.where.items():
        labels = value_labels(dataset.columns[name])
        # A label may be a number, such as a year. It is meant if there is no such code.
        by_label = {to_answer(label): code for code, label in labels.items()}
        kept = [a if a in labels else by_label.get(a, a) for a in named_answers(typed, labels)]
        # True may be typed as text, and a file may hold it as text.
        kept += [_TRUTH[answer] for answer in kept if isinstance(answer, str) and answer in _TRUTH]
        kept += [str(value).lower() for value in typed if isinstance(value, bool)]
        filters[name] = AnswerSet.typed(kept)
    return filters


def _profiles(
    dataset: Dataset, names: Sequence[str], filters: Mapping[str, AnswerSet], spec: Spec
) -> tuple[dict[str, Profile], RowSample]:
    requests = {name: request_for(dataset.columns[name], spec) for name in names}
    columns = list(dict.fromkeys([*requests, *filters, *filter(None, [spec.cluster, spec.strata])]))
    profiles: dict[str, Profile] = {}
    unfiltered: dict[str, Profile] = {}
    sampler = Sampler(len(columns))
    work = partial(_profile_block, requests, filters)
    for kept, whole, draw in dataset.map("Reading the answers", columns, work):
        _absorb(profiles, kept)
        _absorb(unfiltered, whole)
        sampler.add(draw)

    if not any(profile.rows for profile in (unfiltered or profiles).values()):
        raise DataError(f"There are no rows in {dataset.name}. Check that it is the right data.")
    for name, profile in unfiltered.items():
        known = Known([(dataset.columns[name], profile)])
        # A misspelt value would silently narrow the sample.
        if message := mismatch("where", name, spec.where[name], known):
            raise DataError(message)
    if not profiles[spec.response].rows:
        asked = " and ".join(f"{name!r} in {list(kept)!r}" for name, kept in spec.where.items())
        held = (f"{n!r} holds {Known([(dataset.columns[n], p)])}." for n, p in unfiltered.items())
        raise DataError(f"No rows are left: none has {asked}. {' '.join(held)} Change where.")
    return profiles, RowSample(sampler.frame(), dataset.columns)


def _absorb(profiles: dict[str, Profile], of_block: Mapping[str, Profile]) -> None:
    for name, profile in of_block.items():
        if profiles.setdefault(name, profile) is not profile:
            profiles[name].absorb(profile)


def _profile_block(
    requests: Mapping[str, Request], filters: Mapping[str, AnswerSet], block: pd.DataFrame
) -> tuple[dict[str, Profile], dict[str, Profile], Draw]:
    cells = read_block(block)
    kept = passes(filters, cells) if filters else slice(None)
    profiles = {
        name: profile_cells((read_days(block[name]) if asked.days else cells[name])[kept], asked)
        for name, asked in requests.items()
    }
    for name, profile in profiles.items():
        if profile.number_counts and profile.number_counts.keys() <= {0, 1}:
            profile.boolean = block[name].dtype.kind == "b"
    whole = {name: profile_cells(cells[name], Request()) for name in filters}
    return profiles, whole, Draw.of(block[kept] if filters else block)


def check_values(dataset: Dataset, given: Spec, scan: Scan) -> None:
    """Refuse `missing_codes` and `recode` that name no value of the columns that they reach."""

    def known(names: Sequence[str]) -> Known:
        profiles: dict[str, Profile] = {}
        work = partial(_profile_block, dict.fromkeys(names, Request(most_numbers=MAX_LEVELS)), {})
        for of_block, _, _ in dataset.map("Looking for the options' values", names, work):
            _absorb(profiles, of_block)
        return Known((dataset.columns[name], profile) for name, profile in profiles.items())

    for option in ("missing_codes", "recode"):
        for pattern, typed in getattr(given, option).items():
            names = match_names([pattern], dataset.columns, option)
            used = [scan.answers[name] for name in names if name in scan.answers]
            if used and not isinstance(typed, str):
                at_hand = Known((answers.column, answers.profile) for answers in used)
                # The columns and rows that are not in use are read only if they must be.
                check = partial(mismatch, option, pattern, typed)
                if check(at_hand) and (message := check(known(names))):
                    raise SpecError(message)


def _refuse_idle_recodes(spec: Spec, predictors: Collection[str]) -> None:
    """Only a variable of the model takes a box, and clusters and strata take no table either."""
    for name, recode in spec.recode.items():
        roles = [role for role in ROLES if getattr(spec, role) == name]
        if not roles or name == spec.response or name in predictors:
            continue
        takes_table = not set(roles) <= {"cluster", "strata"}
        if isinstance(recode, str) or not takes_table:
            raise SpecError(
                f"This recode cannot be applied to {name!r}, which is the column for {roles[0]}. "
                + ("Give a table of new values." if takes_table else "Change the data instead.")
            )


def refuse_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(
            f"The model would have {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Name "
            "fewer predictors, or merge categories with recode."
        )
