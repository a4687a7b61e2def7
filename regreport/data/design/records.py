"""Each variable's line of the audit: how it was read, and what its gaps cost."""

from collections.abc import Iterator
from dataclasses import replace

from regreport.data.coding.answers import Answers
from regreport.data.coding.cells import listed_values, plain, to_answer
from regreport.data.coding.entry import Entry
from regreport.data.design.attrition import Attrition
from regreport.data.phrases import listed
from regreport.data.terms import Kind, Scale, Variable, VariableRecord
from regreport.spec import Spec

TRANSFORMS = {"log": "logged", "quadratic": "as a quadratic", "spline": "as a spline"}


def record(entry: Entry, variable: Variable, attrition: Attrition, spec: Spec) -> VariableRecord:
    name, answers, scale = variable.name, entry.answers, variable.scale
    kind: Kind = "categorical"
    if entry.scoring:
        kind = "number" if scale is None else "binary" if scale.binary else "rating"
    gaps = attrition.gaps.get(name)
    return VariableRecord(
        name=name,
        label=variable.label,
        role="response" if name == spec.response else "predictor",
        kind=kind,
        coding="; ".join(_coding(entry, variable, spec)),
        good_end=scale.good_end if scale else None,
        evidence="guess" if entry.doubts else entry.evidence,
        missing=answers.profile.rows - answers.answered if gaps is None else int(gaps.sum()),
        cost=attrition.sole_gaps.get(name, 0),
        missing_in=attrition.gaps_when_usable.get(name, 0),
    )


def recoded(line: VariableRecord, entry: Entry, variable: Variable, spec: Spec) -> VariableRecord:
    """The same line for other categories or options."""
    return replace(line, coding="; ".join(_coding(entry, variable, spec)))


def _coding(entry: Entry, variable: Variable, spec: Spec) -> Iterator[str]:
    answers, scale = entry.answers, variable.scale
    if variable.levels:
        reference, *others = variable.levels
        yield f"Categories: {listed([f'{reference} (reference)', *others], 8)}"
    elif entry.scoring is None:
        yield "One category"
    else:
        yield _scale_words(scale) if scale else "Seconds" if answers.column.duration else "Number"
    recode = spec.recode.get(variable.name)
    if recode == "nps":
        if (own := entry.scale) and not own.nps:
            yield f"from {_scale_words(own)}{', read as 0 to 10' * (own.high == 11)}"
    elif isinstance(recode, str):
        yield f"{recode[:-1]} {recode[-1]} box"
    elif variable.name in spec.reverse:
        yield "reversed"
    if isinstance(recode, dict):
        values = {*answers.rows, *(answers.words.get(old, "").casefold() for old in answers.rows)}
        applied = [
            f"{old} to {new}"
            for old, new in recode.items()
            if not values.isdisjoint([to_answer(old), *map(to_answer, listed_values(old))])
        ]
        if applied:
            yield "recoded " + listed(applied, 8)
    elif entry.scoring and answers.texts and not recode:
        yield "scored from text"
    elif entry.scoring and entry.scoring.scores and not recode and entry.doubts:
        yield "scored in the order of its labels"
    if scale and variable.name in spec.good_end and not isinstance(recode, str):
        yield f"{scale.good_end} is good"
    if codes := _missing_codes(answers):
        yield f"{listed(codes)} {'is' if len(codes) == 1 else 'are'} missing"
    if variable.basis:
        yield TRANSFORMS[variable.basis.kind]


def _scale_words(scale: Scale) -> str:
    if scale.nps:
        return "NPS: promoters 100, passives 0, detractors -100"
    low, high = (
        f"{plain(end)} = {label}" if label else str(plain(end))
        for end, label in ((scale.low, scale.low_label), (scale.high, scale.high_label))
    )
    if not scale.binary:
        return f"{low} to {high}"
    return f"{low}, {high}" if scale.low_label or scale.high_label else f"{low} or {high}"


def _missing_codes(answers: Answers) -> list[str]:
    """Those that occur. A declared range is named as such, not by the values found in it."""
    codes = [
        code for code in {**answers.set_aside, **answers.guessed} if code in answers.missing.answers
    ]
    codes.sort(key=lambda code: (isinstance(code, str), code))
    shown = [answers.shown(code) for code in codes]
    return shown + [
        f"{plain(float(low))} to {plain(float(high))}"
        for low, high in answers.missing.ranges
        if any(isinstance(code, float) and low <= code <= high for code in answers.set_aside)
    ]
