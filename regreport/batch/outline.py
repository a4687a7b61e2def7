"""The few figures of a data file by which another month's can be judged. They hold no row."""

import datetime
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from regreport.analysis import Analysis
from regreport.arrays import Floats
from regreport.data.design import Design, build_design
from regreport.data.phrases import listed
from regreport.data.sources import TEXT_SUFFIXES
from regreport.data.terms import Finding, Rows, Scale, Variable
from regreport.errors import DataError, RegreportError, SpecError
from regreport.files import PathLike
from regreport.spec import Spec

SAMPLE_ROWS = 10_000
SAMPLE_CELLS = 2_000_000
MOST_ANCHORS = 40


class Number(BaseModel):
    """A rating, an amount or the weights."""

    scale: Scale | None
    answers: int
    low: float
    high: float
    share_at_top: float
    mean: float
    sd: float
    median: float
    middle_half: float
    """The distance between the quartiles."""
    usual: tuple[float, float]
    """The ends of the middle 95%."""
    correlations: dict[str, float]
    """Of ranks, with the response and the first few other numbers."""
    codes: tuple[float, ...] = ()
    """The numbers that were only guessed to be no answers."""

    @property
    def variety(self) -> float:
        """At least this share of the answers differ from the rest."""
        if not self.sd:
            return 0.0
        return 0.5 if self.middle_half else self.sd**2 / (self.high - self.low) ** 2

    def __str__(self) -> str:
        codes = "".join(f", {code:g}" for code in self.codes)
        return f"{self.low:g} to {self.high:g} (mean {self.mean:.3g}){codes}"


class Categories(BaseModel):
    levels: tuple[str, ...]
    variety: float = 1.0
    """The share of the answers that are not the commonest."""

    def __str__(self) -> str:
        return f"the categories {listed(self.levels)}"


class Outline(BaseModel):
    """A data file's rows and variables, as one spec reads them."""

    file: str
    date: datetime.date | None = None
    """Of the report that was made from it, if one was."""
    ends_with_newline: bool | None
    rows: int
    response: str
    columns: dict[str, Number | Categories]
    faults: tuple[Finding, ...]
    """The audit's serious findings on the file as a whole."""
    segments: tuple[str, ...] = ()
    """Those that have usable rows."""

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        if analysis.spec.correlation_n is not None:
            raise SpecError("A correlation matrix has no rows to compare.")
        design = analysis._prepared.design()
        spec = design.codebook.spec
        # A box or a reversal would hide the scale that it is taken from.
        tables = {name: new for name, new in spec.recode.items() if not isinstance(new, str)}
        if spec.reverse or tables != spec.recode:
            unboxed = spec.model_copy(update={"recode": tables, "reverse": ()})
            design = build_design(replace(design.codebook, spec=unboxed))
        findings = design.ledger.findings
        return cls(
            file=analysis.dataset.name,
            ends_with_newline=_ends_with_newline(spec.data) if spec.data else None,
            rows=design.ledger.rows_used,
            response=design.response.name,
            columns=_columns(design),
            faults=tuple(f for f in findings if f.severity == "serious" and not f.segments),
            segments=tuple(own for own in design.segments if design.segment(own).ledger.rows_used),
        )

    @classmethod
    def of_baseline(cls, path: PathLike, spec: Spec) -> Self:
        try:
            return cls.of(Analysis.from_spec(spec, path))
        except RegreportError as error:
            raise DataError(f"The baseline {path} cannot be used. {error}") from None

    @property
    def numbers(self) -> dict[str, Number]:
        return {name: each for name, each in self.columns.items() if isinstance(each, Number)}


def _ends_with_newline(path: Path) -> bool | None:
    """None unless the file is text."""
    if path.suffix.lower() not in TEXT_SUFFIXES or path.is_dir():
        return None
    with path.open("rb") as stream:
        stream.seek(-2, os.SEEK_END)
        last = stream.read().rstrip(b"\0")  # UTF-16 pads a letter, and a workbook ends in zeros
    return last.endswith((b"\n", b"\r")) if last else None


def _columns(design: Design) -> dict[str, Number | Categories]:
    variables = [variable for term in design.terms for variable in term.variables]
    variables.append(design.response)
    if weights := design.spec.weights:
        variables.append(Variable(weights, weights))
    starts = np.cumsum([0, *(len(variable.columns) for variable in variables)])
    # By name, because the weights may also be a predictor.
    numeric = {v.name: (v, at) for v, at in zip(variables, starts, strict=False) if not v.levels}
    wanted = min(SAMPLE_ROWS, SAMPLE_CELLS // len(numeric))
    thin = partial(_thinned, [at for _, at in numeric.values()], design.ledger.rows_used // wanted)
    samples, lows, highs = zip(*design.map("Outlining the data", thin), strict=True)
    sample = pd.DataFrame(np.hstack(samples).T, columns=list(numeric))
    low, high = np.fmin.reduce(lows), np.fmax.reduce(highs)
    for place, (name, (variable, _)) in enumerate(numeric.items()):
        sample[name] = variable.in_own_units(sample[name].to_numpy())
        low[place], high[place] = variable.in_own_units(np.array([low[place], high[place]]))

    ranks = sample.rank()
    standard = ((ranks - ranks.mean()) / ranks.std(ddof=0)).fillna(0)
    anchors = list(dict.fromkeys([design.response.name, *numeric]))[:MOST_ANCHORS]
    seen = sample.notna().astype(float)
    correlations = standard.T @ standard[anchors] / (seen.T @ seen[anchors]).clip(lower=1)

    columns: dict[str, Number | Categories] = {}
    for place, (name, (variable, _)) in enumerate(numeric.items()):
        values = sample[name].to_numpy()
        values = values[~np.isnan(values)]
        if not len(values):
            values = np.array([low[place], high[place]])
        least, lower, median, upper, most = np.quantile(values, [0.025, 0.25, 0.5, 0.75, 0.975])
        entry = design.codebook.entries.get(name)
        guessed = entry.answers.guessed if entry else {}
        columns[name] = Number(
            scale=variable.scale,
            answers=len(values),
            low=low[place],
            high=high[place],
            share_at_top=np.mean(values == high[place]),
            mean=values.mean(),
            sd=values.std(),
            median=median,
            middle_half=upper - lower,
            usual=(least, most),
            correlations=correlations.loc[name].to_dict(),
            codes=tuple(code for code in guessed if isinstance(code, float)),
        )
    for variable in filter(lambda variable: variable.levels, variables):
        rows = design.codebook.entries[variable.name].answers.counts.values()
        columns[variable.name] = Categories(
            levels=variable.levels, variety=1 - max(rows) / sum(rows)
        )
    return columns


def _thinned(places: list[int], step: int, rows: Rows) -> tuple[Floats, Floats, Floats]:
    """Evenly spaced rows, and the extremes of all."""
    values = rows.values if rows.weights is None else np.vstack([rows.values, rows.weights])
    values = values[places]
    # An odd step does not fall in with rows that take turns, such as two brands'.
    sample = values[:, :: step | 1].copy()
    return sample, np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
