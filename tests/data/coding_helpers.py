"""Small surveys with labels and chosen block sizes, and ways to look at their designs."""

import numpy as np
import pandas as pd
import pytest

from regreport.data.dataset import Column, Dataset
from regreport.data.sources import open_dataset
from regreport.errors import AmbiguousDataError
from regreport.rivals import settled_design
from regreport.spec import Spec

AGREE = {1: "Strongly agree", 2: "Agree", 3: "Neither", 4: "Disagree", 5: "Strongly disagree"}


class Blocks(Dataset):
    """The given blocks, exactly as they are. It counts its passes."""

    name = "some blocks"

    def __init__(self, blocks, *columns):
        self.blocks, self.passes = blocks, 0
        self.columns = {name: Column(name) for name in blocks[0]} | {c.name: c for c in columns}

    def map(self, label, columns, work):
        self.passes += 1
        whole = list(columns) == list(self.columns)
        return (work(block if whole else block[list(columns)]) for block in self.blocks)

    def fingerprint(self):
        raise NotImplementedError


def split(frame, rows, *columns):
    return Blocks([frame.iloc[i : i + rows] for i in range(0, len(frame), rows)], *columns)


def frame_with(**columns):
    """The columns beside a continuous response, `y`."""
    rows = len(next(iter(columns.values())))
    return pd.DataFrame({"y": np.random.default_rng(0).normal(size=rows)} | columns)


def labelled(values, labels, **declared):
    """A column `x` with value labels, beside `y`."""
    column = Column("x", value_labels=labels, **declared)
    return Blocks([frame_with(x=np.array(values, dtype=float))], column)


def design_of(data, response="y", **options):
    return settled_design(open_dataset(data), Spec.of({"response": response} | options))


def questions_of(data, response="y", **options):
    """The questions, once it is checked that every choice settles its own for good."""
    dataset, spec = open_dataset(data), Spec.of({"response": response} | options)
    with pytest.raises(AmbiguousDataError) as stopped:
        settled_design(dataset, spec)
    questions = stopped.value.questions
    for turn in range(max(len(question.choices) for question in questions)):
        settled = spec
        for question in questions:
            settled = settled.merged(question.choices[turn % len(question.choices)].options)
        settled_design(dataset, Spec.from_toml(settled.to_toml()))
    return questions


def coded(design):
    """The rows that the analysis uses, under the model's column names."""
    names = [name for term in design.terms for name in term.columns] + [design.response.name]
    return pd.concat(design.map("", lambda rows: pd.DataFrame(rows.values.T, rows.index, names)))


def record_of(design, name="x"):
    return next(record for record in design.ledger.variables if record.name == name)


def variable_of(design, name="x"):
    return next(v for term in design.terms for v in term.variables if v.name == name)


def findings_of(design):
    return {finding.kind: finding for finding in design.ledger.findings}
