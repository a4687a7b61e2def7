"""What each driver could gain, with the simulator; and the view of `Analysis.what_if`."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from regreport.data.terms import Variable
from regreport.document.blocks import Block, Figure
from regreport.document.charts import Axis, Bar, Bars, Tone
from regreport.document.formats import Format, show
from regreport.document.language.bases import cases_noun
from regreport.document.language.direction import chance_of, end_label, event, leaning
from regreport.document.language.gains import (
    Gain,
    Gains,
    attainable_gains,
    gain_unit,
    is_nps,
    spoken_response,
)
from regreport.document.language.naming import clip, names_of
from regreport.document.language.standing import by_name
from regreport.document.language.wording import agree, capital, quoted, sentences, series
from regreport.document.parts import (
    MOST_CHARTED,
    TableColumn,
    figure,
    finite,
    intervals_note,
    remarks,
    table,
)
from regreport.document.sections import Draft
from regreport.document.sections.ranking import fitting
from regreport.document.simulator import Simulator, Slider
from regreport.spec import ReportSpec
from regreport.stats.analyses.checks.outcome import checks
from regreport.stats.analyses.mean_changes import in_percentage_points
from regreport.stats.analyses.moves import Amount, is_yes_no
from regreport.stats.analyses.scenario_tables import Accuracy, scenario_tables
from regreport.stats.analyses.what_if import WhatIf
from regreport.stats.problem import Problem, remembered

MOST_SLIDERS = 40
SIGNIFICANT_DIGITS = 7
ASSOCIATION = "These are links seen in the data, and not a promise of what a change would bring."


def write(problem: Problem, options: ReportSpec) -> Draft:
    gains = attainable_gains(problem, options)
    outcome = gains.outcome(gains.best)
    # The chart's title names the response, so a long headline need not.
    outcomes = outcome, outcome.removesuffix(f" on {gains.names.response}"), gains.size(gains.best)
    headline = fitting(*(_finding(gains, own) for own in outcomes))
    exhibit = _gains_figure(problem, gains, headline)
    simulator = _simulator(problem, gains)
    exhibit = exhibit.model_copy(update={"simulator": simulator})
    return Draft(headline, [exhibit, *remarks([*_standing(gains), ASSOCIATION])])


def _finding(gains: Gains, outcome: str) -> str:
    step = gains.step(gains.best)
    if gains.segment:
        return f"For {gains.segment}, {step} goes with {outcome}"
    return f"{capital(step)} goes with {outcome}"


def _standing(gains: Gains) -> list[str]:
    """Whether the largest gain is reliably so."""
    names, kind = gains.names, "gain" if gains.aim_known else "change"
    best = names.quote(gains.best.name)
    if gains.rivals:
        rivals = names.listed((gain.name for gain in gains.rivals), 4)
        return [f"{best} has the largest estimated {kind}, but {rivals} could match it."]
    if sum(gain.clear for gain in gains.drivers) > 1:
        return [f"The {kind} from {best} is larger than from any other driver with a clear link."]
    return []


def _gains_figure(asked: Problem, gains: Gains, finding: str) -> Figure:
    problem, names = gains.problem, gains.names
    shown = gains.drivers[:MOST_CHARTED]
    format = _change_format(gain.size for gain in shown)
    bars = tuple(
        Bar(
            label=names.short[gain.name] + (" (lowered)" if gain.reversed else ""),
            value=gain.size,
            low=gain.size - gain.margin,
            high=gain.size + gain.margin,
            tone=_tone(gain),
        )
        for gain in shown
    )
    legend: dict[Tone, str] = {
        "main": "Clear link",
        "accent": "Clear negative link",
        "muted": "No clear link of its own",
    }
    counted = {gain.name for gain in gains.drivers} | {*gains.too_few, *gains.unbounded}
    absent = [
        name
        for name in asked.named(~asked.forced & ~asked.needs.any(axis=1))
        if name not in counted
    ]
    values = (f"{names.short[gain.name]} {show(gain.size, format)}" for gain in shown)
    return figure(
        asked,
        _gains_title(gains),
        Bars(bars=bars, axis=Axis(format=format), legend=legend),
        finding,
        f"Bar chart of each driver’s estimate: {series(values, 6)}",
        _moves_note([gain.term.variables[0] for gain in shown]),
        any(gain.reversed for gain in shown) and "A driver marked “lowered” moves the other way.",
        intervals_note(problem, bars),
        _whose(asked, gains),
        len(gains.drivers) > len(shown)
        and f"The top {len(shown)} of {len(gains.drivers)} are shown.",
        bool(absent) and f"Not ratings, and left off: {names.listed(absent, 3)}.",
        bool(gains.too_few) and f"Too few cases could move on {names.listed(gains.too_few, 3)}.",
        bool(gains.unbounded) and f"No size can be given for {names.listed(gains.unbounded, 3)}.",
    )


def _tone(gain: Gain) -> Tone:
    return "muted" if not gain.clear else "accent" if gain.reversed or gain.size < 0 else "main"


def _gains_title(gains: Gains) -> str:
    name, response = gains.names.response, spoken_response(gains.problem)
    kind, unit = (
        "Attainable gain" if gains.aim_known else "Predicted change",
        gain_unit(gains.problem),
    )
    if is_yes_no(response):
        return f"{kind} in {chance_of(response, gains.names)} ({unit})"
    if response.scale and leaning(response.scale) < 0:
        unit = f"{unit} towards {end_label(response) or format(response.scale.low, 'g')}"
    return f"{kind} in {name}" + (f" ({unit})" if unit else "")


def _moves_note(variables: Sequence[Variable]) -> str:
    rated = [own for own in variables if own.scale and not is_yes_no(own)]
    return sentences(
        "Each driver moves alone.",
        bool(rated)
        and "On a rating, everyone not yet at the top moves up one point, so a high "
        "rating has less to give.",
        any(map(is_yes_no, variables))
        and "On a yes-or-no question, a quarter of the noes turn to yes.",
        any(not own.scale for own in variables) and "A number rises by one unit.",
    )


def _whose(asked: Problem, gains: Gains) -> str:
    """Whose answers are moved, and how the model differs from the one in the tables."""
    overturn, sampled = checks(asked).overturn, gains.share < 1
    cases = f"{gains.cases:,.0f} {cases_noun(asked)}"
    return sentences(
        gains.segment
        and not sampled
        and f"The links are from all the data, and the room to move from the {cases} "
        f"for {gains.segment}.",
        sampled and f"The room to move is from a random sample of {cases}.",
        overturn == "segments" and f"The links are those within each {by_name(asked)}.",
        overturn == "curve" and "Curved links are fitted as curves.",
        asked.sampling.imputed
        and not gains.problem.sampling.imputed
        and "The intervals take the imputed answers as known.",
    )


def _change_format(changes: Iterable[float]) -> Format:
    """With two digits or more in the largest."""
    largest = max(map(abs, changes), default=0)
    if largest < 0.1:
        return "decimal3" if largest >= 0.01 or not largest else "number"
    return "signed" if largest >= 100 else "signed1" if largest >= 2 else "signed2"


def _level_name(problem: Problem) -> str:
    response, name = spoken_response(problem), names_of(problem).response
    if response.scale and is_yes_no(response):  # a level counts the higher code, good or bad
        higher = replace(response, scale=replace(response.scale, good_end="high"))
        return f"Percentage with {event(higher)} on {name}"
    if is_nps(problem):
        return f"NPS on {name}"
    return f"{'Typical' if problem.response.logged else 'Average'} {name}"


def _level_format(problem: Problem, change: Format) -> Format:
    """With the decimals of a change, so that the two add up."""
    plain: dict[Format, Format] = {"signed": "count", "signed1": "decimal1", "signed2": "decimal2"}
    return change if is_nps(problem) else plain.get(change, change)


@remembered
def _simulator(asked: Problem, gains: Gains) -> Simulator | None:
    problem, names = gains.problem, gains.names
    shown = [gain for gain in gains.drivers if gain.two_way][:MOST_SLIDERS]
    if not shown:
        return None
    terms = [gain.term for gain in shown]
    tables, accuracy = scenario_tables(problem, terms, gains.group, gains.share)
    sliders = tuple(
        Slider(
            label=names.whole[gain.name],
            detail=_slider_detail(gain),
            yes_no=gain.yes_no,
            reach=reach,
            changes=_rounded(changes),
            margins=_rounded(margins),
        )
        for gain, reach, changes, margins in zip(
            shown, tables.reaches, tables.changes, tables.margins, strict=True
        )
    )
    thin = [*gains.too_few, *(gain.name for gain in gains.drivers if not gain.two_way)]
    return Simulator(
        title="Try a scenario" + (f" for {gains.segment}" if gains.segment else ""),
        instructions=sentences(
            not all(gain.yes_no for gain in shown)
            and "A move of +1 takes everyone’s rating one point towards the top of its scale, and "
            "never past it.",
            any(gain.yes_no for gain in shown)
            and "On a yes-or-no question, +10% turns a tenth of the noes to yes, and −10% a tenth "
            "of the yeses to no.",
        ),
        outcome=_level_name(asked) + ", over all waves" * (asked.spec.wave is not None),
        level=_rounded([gains.level])[0],
        signed_level=is_nps(problem),
        ends=_ends(problem),
        unit=gain_unit(problem),
        decimals=_decimals(abs(gains.best.size)),
        confidence=str(problem.confidence),
        sliders=sliders,
        correlations=tuple(map(_rounded, tables.correlations)),
        sums=_rounded(tables.sums),
        curvatures=_rounded(tables.curvatures),
        notes=(
            _accuracy_note(accuracy, abs(gains.best.size), gain_unit(problem)),
            sentences(
                _whose(asked, gains),
                bool(thin) and f"Too few cases could move on {names.listed(thin, 3)}.",
                ASSOCIATION,
            ),
        ),
    )


def _decimals(change: float) -> int:
    """Those of `_change_format`, and more for a very small change."""
    return 0 if change >= 100 else 1 if change >= 2 else max(2, 1 - math.floor(math.log10(change)))


def _ends(problem: Problem) -> tuple[float, float] | None:
    scale = problem.response.scale
    if in_percentage_points(problem):
        return 0, 100
    return (scale.low, scale.high) if scale else None


def _slider_detail(gain: Gain) -> str:
    variable, count = gain.term.variables[0], len(gain.term.variables)
    assert variable.scale is not None
    scale = "Yes or no" if gain.yes_no else f"{variable.scale.low:g} to {variable.scale.high:g}"
    parts = (
        scale if count == 1 else f"{count} questions together",
        "" if gain.yes_no or leaning(variable.scale) > 0 else f"{variable.scale.low:g} is the top",
        "no clear link" if not gain.clear else "negative link" if _tone(gain) == "accent" else "",
    )
    return " · ".join(filter(None, parts))


def _rounded(values: Iterable[float]) -> tuple[float, ...]:
    return tuple(float(f"{value:.{SIGNIFICANT_DIGITS}g}") for value in values)


def _accuracy_note(accuracy: Accuracy, typical: float, unit: str) -> str:
    def at_most(error: float) -> str:
        decimals = min(_decimals(typical) + 1, max(0, 1 - math.floor(math.log10(error))))
        return f"{math.ceil(error * 10**decimals) / 10**decimals:,.{decimals}f} {unit}".rstrip()

    tried = f"In {accuracy.trials} trial scenarios, some with every driver moved all the way,"
    if accuracy.limits < 1e-6 * typical:
        return f"{tried} the simulator gave exactly the model’s own results."
    if accuracy.change < 1e-6 * typical:
        return (
            f"{tried} the simulator gave exactly the model’s own change, and an interval within "
            f"{at_most(accuracy.limits)} of its own."
        )
    return (
        f"The simulator approximates. {tried} its change was within {at_most(accuracy.change)} of "
        f"the model’s own, and its interval within {at_most(accuracy.limits)}."
    )


def describe(result: WhatIf) -> list[Block]:
    """Changes here are in the response's own codes, as in `.table`."""
    problem, names, frame = result.problem, names_of(result.problem), result.table
    if result.scenario is None:
        frame = frame.iloc[np.argsort(-frame["change"].abs().to_numpy(), kind="stable")]
        terms = [term for term in problem.terms if term.name in frame.index]
        stub, labels = "Driver", [names.whole[name] for name in frame.index]
        finding = "What the model predicts if each driver moves towards its good end"
        note = sentences(
            _moves_note([own for term in terms for own in term.variables if not own.levels]),
            bool(result.left_out) and f"Not moved: {names.listed(result.left_out, 3)}.",
        )
    else:
        least = problem.spec.report.min_base
        hidden, frame = (frame["base"] < least).sum(), frame[frame["base"] >= least]
        stub, labels = "Segment", list(frame.index)
        finding = "What the model predicts in this scenario"
        moves = (f"{names.quote(own.name)} {_move(own, size)}" for own, size in result.scenario)
        note = sentences(
            f"The scenario: {series(moves, 8)}.",
            bool(hidden) and f"Too small to show: {hidden} {agree(hidden, 'segment', 'segments')}.",
        )
    whose = f" for {clip(result.segment)}" if result.segment else ""
    unit, format = gain_unit(problem), _change_format(frame["change"])
    title = f"{_level_name(problem)}{whose}: predicted change" + (f" in {unit}" if unit else "")
    columns = [
        TableColumn(stub, labels),
        TableColumn("Change", frame["change"], format),
        TableColumn(f"Lower {problem.confidence}", frame["change_low"], format),
        TableColumn(f"Upper {problem.confidence}", frame["change_high"], format),
    ]
    if result.scenario is not None:
        level = _level_format(problem, format)
        columns += [
            TableColumn("Now", frame["before"], level),
            TableColumn("Predicted", frame["after"], level),
            TableColumn("Cases", frame["base"], "count"),
        ]
    bars = tuple(
        Bar(label=label, value=row.change, low=finite(row.change_low), high=finite(row.change_high))
        for label, row in zip(labels[:MOST_CHARTED], frame.itertuples(), strict=False)
    )
    chart = Bars(bars=bars, axis=Axis(format=format))
    alt = "Bar chart of the predicted changes"
    intervals = f"Lines are {problem.confidence} intervals."
    exhibits = [figure(problem, title, chart, finding, alt, intervals)] if bars else []
    return [*exhibits, table(title, columns, note=sentences(note, ASSOCIATION))]


def _move(variable: Variable, size: Amount) -> str:
    if isinstance(size, str):
        return f"becomes {quoted(size)}"
    if is_yes_no(variable):
        return f"{'gains' if size >= 0 else 'loses'} {abs(size):.0%} of the " + (
            "noes" if size >= 0 else "yeses"
        )
    return f"{size:+g}".replace("-", "−")
