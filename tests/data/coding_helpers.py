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
        return (
            work(block.copy(deep=False) if whole else block[list(columns)]) for block in self.blocks
        )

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


FIVE = [1, 2, 3, 4, 5] * 6


SEVEN = [1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 7, 7] * 5


SATISFIED = [
    "Very dissatisfied",
    "Somewhat dissatisfied",
    "Neither satisfied nor dissatisfied",
    "Somewhat satisfied",
    "Very satisfied",
]


def scores(data, **options):
    return coded(design_of(data, **options))["x"].tolist()


def driving(values, clean):
    """A column `x` beside a response that follows its `clean` values."""
    frame = frame_with(x=values)
    return frame.assign(y=frame.y + np.resize(clean, len(frame)))


ITEMS = ["care", "cost", "range", "delivery"]


def survey(rows=600, seed=3):
    rng = np.random.default_rng(seed)
    x = (3.5 + 0.5 * rng.normal(size=(rows, 1)) + 0.85 * rng.normal(size=(rows, 4))).round()
    frame = pd.DataFrame(x.clip(1, 5), columns=ITEMS)
    frame["care"] = (frame.care - 1).clip(1)
    liking = 6.5 + (frame - 3.3) @ [0.9, 0.45, 0.3, 0.1] + rng.normal(size=rows)
    return frame.assign(y=liking.round().clip(0, 10)), rng
