"""Scores in words: where the response stands, against whom, and since when."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from regreport.document.blocks import Cell
from regreport.document.formats import Format, show
from regreport.document.language.bases import base
from regreport.document.language.claims import measure_of
from regreport.document.language.direction import box_of_numbers, end_label
from regreport.document.language.naming import clip, column_label, names_of
from regreport.document.language.wording import (
    agree,
    amount,
    count,
    plainly,
    portion,
    sentences,
    series,
)
from regreport.document.parts import finite
from regreport.spec import ReportSpec
from regreport.stats.analyses.checks.drift import drift
from regreport.stats.analyses.checks.nesting import nesting
from regreport.stats.analyses.checks.verdict import attempt
from regreport.stats.analyses.scored import Scored
from regreport.stats.analyses.scores import Scores, focus_of, scores
from regreport.stats.problem import Problem

WIDE_SCALE = 20
"""A scale that spans more points than this needs one decimal, and not two."""


def score_format(item: Scored) -> Format:
    scale = item.variable.scale
    if item.is_nps:
        return "signed"
    if item.is_fraction:
        return "percent"
    if scale is None:
        return "number"
    return "decimal1" if scale.high - scale.low > WIDE_SCALE else "decimal2"


def score_text(item: Scored, value: float) -> str:
    return show(value, score_format(item))


def in_points(item: Scored, change: Any) -> Any:
    """A difference of fractions is told in percentage points."""
    return change * (100 if item.is_fraction else 1)


def change_format(item: Scored) -> Format:
    """Of a difference `in_points`."""
    signed: dict[Format, Format] = {"decimal2": "signed2", "number": "number", "signed": "signed"}
    return signed.get(score_format(item), "signed1")


def change_unit(item: Scored) -> str:
    if item.is_fraction:
        return "percentage points"
    return "points" if item.variable.scale else ""


def change_size(item: Scored, change: float) -> str:
    """Without its sign, as in "0.16 points"."""
    return f"{amount(abs(in_points(item, change)))} {change_unit(item)}".strip()


def score_meaning(item: Scored) -> str:
    """What the score is, such as "average on a scale of 1 to 5"."""
    variable, scale = item.variable, item.variable.scale
    if item.is_nps:
        return "promoters less detractors"
    if item.is_fraction:
        answer = _answer(item)
        return f"share answering {answer}" if answer else "share with a yes"
    if scale is None:
        return "average"
    if scale.low in (0, 1) and item.better > 0:
        return f"average out of {scale.high:g}"
    best = end_label(variable) or "best"
    turned = f", where {scale.low:g} is {best}" * (item.better < 0)
    return f"average on a scale of {scale.low:g} to {scale.high:g}{turned}".replace(" -", " −")


def _answer(item: Scored) -> str | None:
    return box_of_numbers(item.variable) or end_label(item.variable, item.better)


def is_real(row: pd.Series, comparison: str, result: Scores) -> bool:
    """Whether the row's difference is more than chance, after correction."""
    return bool(row.get(f"{comparison}_p_holm", 1) < result.problem.confidence.alpha)


def marked(value: float, format: Format, difference: float, real: bool, strong: bool) -> Cell:
    mark = ("▲" if difference > 0 else "▼") if real else None
    return Cell.model_validate(
        {"value": finite(float(value)), "format": format, "mark": mark, "strong": strong}
    )


@dataclass(frozen=True)
class Standing:
    """The scores as a report speaks of them: those of the focus, or else of everyone."""

    problem: Problem
    """The report's own, which the scores' differs from where the checks changed the design."""
    result: Scores

    @property
    def response(self) -> Scored:
        return self.result.items[0]

    @property
    def focus(self) -> str | None:
        return self.result.focus

    @cached_property
    def overall(self) -> pd.DataFrame:
        """By variable, over all waves."""
        return self.result.at(self.focus)

    @cached_property
    def history(self) -> pd.DataFrame:
        """The response, by wave."""
        return self.series_of(self.focus)

    def series_of(self, segment: str | None) -> pd.DataFrame:
        rows = self._responses[self._responses["wave"].notna()]
        own = rows["segment"].isna() if segment is None else rows["segment"] == segment
        return rows[own].set_index("wave")

    @cached_property
    def by_segment(self) -> pd.DataFrame:
        """The response over all waves, with the best segment first."""
        rows = self._responses[self._responses["wave"].isna()].dropna(subset="segment")
        ascending = self.response.better < 0
        return rows.set_index("segment").sort_values("score", ascending=ascending, kind="stable")

    @cached_property
    def _responses(self) -> pd.DataFrame:
        return self.result.table.iloc[:: len(self.result.items)]

    @property
    def has_trend(self) -> bool:
        """Whether the last two waves have scores to compare."""
        waves = self.result.waves[-2:]
        return len(waves) == 2 and tuple(self.history.index[-2:]) == waves

    @property
    def latest(self) -> pd.Series:
        """The response in the latest wave, or over all where there is no trend."""
        return self.history.iloc[-1] if self.has_trend else self.overall.iloc[0]

    @property
    def metric(self) -> str:
        return "NPS" if self.response.is_nps else names_of(self.problem).response

    @property
    def subject(self) -> str:
        return f"{self.metric} for {self.segment(self.focus)}" if self.focus else self.metric

    @property
    def by(self) -> str:
        return column_label(self.problem, str(self.problem.spec.by))

    @property
    def period(self) -> str:
        return self.problem.require_rows("trends").design.period

    def segment(self, name: str) -> str:
        return segment_name(self.problem, name)

    def segments(self, names: Any, most: int = 3) -> str:
        return series(map(self.segment, names), most)

    def label(self, item: Scored) -> str:
        """For a row of a table or a chart."""
        label = names_of(self.problem).short[item.variable.name]
        if item.is_nps:
            return "NPS" if item.term is None else f"{label} (NPS)"
        return label if item.level is None else f"{label}: {item.variable.levels[item.level]}"

    def base(self, of_focus: bool = False) -> str:
        """Of scores over all the waves."""
        waves, cases = self.result.waves, self.overall["base"].iloc[0]
        usable = "usable " * bool(self.problem.require_rows("scores").design.broken_waves)
        return sentences(
            base(self.problem),
            of_focus and self.focus and f"Of those, {cases:,} are for {self.segment(self.focus)}.",
            len(waves) > 1
            and f"All {usable}data from {waves[0]} to {waves[-1]} are taken together.",
        )

    def level(self) -> str:
        """Over all waves, as a sentence with no capital or full stop, like those below."""
        item, value = self.response, self.overall["score"].iloc[0]
        score = score_text(item, value)
        if item.is_nps:
            return f"{self.subject} is {score}"
        if item.is_fraction:
            answer = _answer(item)
            return (
                f"{score} answer {answer} on {self.subject}"
                if answer
                else f"{self.subject} is {score}"
            )
        return f"{self.subject} averages {score}{score_meaning(item).removeprefix('average')}"

    def over_all_waves(self, said: str) -> str:
        """A statement on all the waves together, which a reader might take to be of the latest."""
        return f"{self.span}, {said}" if self.span else said

    @property
    def span(self) -> str:
        """Such as "over six quarters"; empty without waves."""
        waves = len(self.result.waves)
        return f"over {portion(waves, waves, self.period).removeprefix('all ')}" * (waves > 1)

    def movement(self) -> str:
        """The latest wave against the one before."""
        (before, after), row = self.history.index[-2:], self.latest
        old, new = (score_text(self.response, value) for value in self.history["score"].iloc[-2:])
        if is_real(row, "change", self.result):
            return f"{self.subject} {self.moved(row['change'])} from {old} to {new} in {after}"
        if pd.isna(row["change_p"]):
            return f"{self.subject} is {new} in {after}, and was {old} in {before}"
        return f"{self.subject} is {new} in {after}, with no clear change from {before}"

    def long_movement(self) -> str | None:
        """The latest wave against the first, if they differ. As a second test, it doubles p."""
        row, first = self.latest, self.history.index[0]
        clear = 2 * row["drift_p_holm"] < self.problem.confidence.alpha
        if not (clear and len(self.history) > 2 and first == self.result.waves[0]):
            return None
        then, now = (score_text(self.response, own) for own in self.history["score"].iloc[[0, -1]])
        moved = self.moved(row["drift"])
        return f"{self.subject} {moved} from {then} in {first} to {now} in {row.name}"

    def moved(self, change: float) -> str:
        if self.response.better < 0:
            return "worsened" if change > 0 else "improved"
        return "rose" if change > 0 else "fell"

    def sides(self, comparison: str) -> tuple[list[str], list[str]]:
        """The segments that are reliably better on the response, and worse; the furthest first."""
        rows = self.by_segment
        real = rows[rows[f"{comparison}_p_holm"] < self.problem.confidence.alpha]
        better = real[comparison] * self.response.better > 0
        return real.index[better].tolist(), real.index[~better].tolist()[::-1]

    @property
    def higher_and_lower(self) -> tuple[str, str]:
        """The words for `sides`. A high score is not called better, since it may be of churn."""
        return ("above", "below") if self.response.better > 0 else ("better than", "worse than")

    def comparison(self) -> str | None:
        """The focus against each competitor, or else each segment against the rest."""
        if len(self.by_segment) < 2 or self.by_segment["gap_p"].isna().all():
            return None
        if self.focus:
            return self._against_competitors(self.segment(self.focus))
        (above, below), words = self.sides("gap"), self.higher_and_lower
        if len(self.by_segment) == 2 and above and below:
            first, second = (
                f"{self.segment(str(name))} ({score_text(self.response, value)})"
                for name, value in self.by_segment["score"].items()
            )
            return f"{first} scores {words[0]} {second} on {self.metric}"
        sides = [
            (f"{self.segments(names)} {agree(names, 'scores', 'score')}", word)
            for names, word in zip((above, below), words, strict=True)
            if names
        ]
        if not sides:
            return f"{self.metric} shows no clear difference by {by_name(self.problem)}"
        first = f"{sides[0][0]} {sides[0][1]} the rest on {self.metric}"
        return first if len(sides) == 1 else f"{first}, and {self.segments(below)} {words[1]} it"

    def _against_competitors(self, own: str) -> str:
        others, sides = len(self.by_segment) - 1, []
        for names, word in zip(self.sides("focus_gap"), self.higher_and_lower[::-1], strict=True):
            everyone = f"all {count(others, 'competitor')}"
            if names:
                sides.append(
                    f"{word} {everyone if len(names) == others > 2 else self.segments(names)}"
                )
        if not sides and is_real(row := self.overall.iloc[0], "gap", self.result):
            side = self.higher_and_lower[bool(row["gap"] * self.response.better < 0)]
            return f"{own} scores {side} its competitors taken together on {self.metric}"
        if not sides:
            return f"{own} shows no clear gap to any competitor on {self.metric}"
        return f"{own} scores {sides[0]} on {self.metric}" + "".join(
            f", but {x}" for x in sides[1:]
        )


def by_name(problem: Problem) -> str:
    """The column `by` as a noun in a sentence, as in "within each region"."""
    label = column_label(problem, str(problem.spec.by))
    return label.lower() if label.isalpha() and label[1:].islower() else plainly(label)


def segment_name(problem: Problem, name: str) -> str:
    """A bare code follows the name of its column."""
    if any(map(str.isalpha, name)):
        return plainly(clip(name, 40))
    return plainly(f"{clip(column_label(problem, str(problem.spec.by)), 30)} {name}")


def standing_of(problem: Problem, options: ReportSpec) -> Standing:
    """With errors that allow for any nesting or time order that the checks found."""
    problem.require_rows("scores")
    sampled = problem
    if nested := attempt(nesting, problem):
        sampled = nested.retest.problem
    elif (order := attempt(drift, problem)) and order.one_series:
        sampled = problem.with_errors("newey_west")
    focus, measure = focus_of(problem, options.focus), measure_of(problem, options)
    return Standing(problem, scores(sampled, measure, focus, options.min_base))
