"""The order and spacing of waves that have no dates."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from regreport.data.coding.answers import Answers
from regreport.data.coding.cells import Answer
from regreport.data.phrases import listed
from regreport.data.terms import Finding
from regreport.data.vocabulary import periods
from regreport.data.vocabulary.periods import Moment

PARTS_A_YEAR = {"week": 52, "month": 12, "quarter": 4, "half": 2}


def order_waves(
    answers: Answers, found: Mapping[Answer, Moment]
) -> tuple[list[Answer], Finding | None]:
    """With a warning if nothing but the file shows it. `found` are the values known as periods."""
    values = list(answers.counts)
    labels = {value: answers.label(value) for value in values}
    numbered = bool(answers.texts) and all(own.unit == "wave" for own in found.values())
    if found and (numbered or all(own.year for own in found.values())):
        return sorted(values, key=found.__getitem__), None
    if not answers.texts:
        return sorted(values), None
    declared = [value for value in answers.declared_order if value in labels]
    if declared and (answers.profile.ordered or declared != sorted(declared, key=answers.label)):
        return declared, None
    spellings = (answers.recoded.get(text.casefold()) for text in answers.profile.text_counts)
    filed = [value for value in dict.fromkeys([*spellings, *values]) if value in labels]
    if found:
        return _round_the_year(filed, found), None
    stages = {value: periods.stage(label) or 0 for value, label in labels.items()}
    if all(stages.values()):
        return sorted(filed, key=stages.__getitem__), None
    if by_numbers := _by_numbers(labels):
        return by_numbers, None
    text = (
        "The waves' names do not show their order, so they are taken as the data first have "
        f"them: {listed([labels[value] for value in filed], 8)}."
    )
    advice = "To change it, give the waves numbers with recode."
    return filed, Finding("wave_order", "warning", text, (answers.name,), advice)


def _by_numbers(labels: Mapping[Answer, str]) -> list[Answer] | None:
    """Labels in any language that start alike and differ in their numbers: the year counts first.

    None for such labels as 11/24 and 03/25, which do not show which number counts first.
    """
    starts = {re.split(r"\d", label.casefold())[0] for label in labels.values()}
    numbers = {value: [*map(int, re.findall(r"\d+", label))] for value, label in labels.items()}
    years = {value: [n for n in own if n in periods.YEARS][:1] for value, own in numbers.items()}
    unclear = starts == {""} and any(
        len(own) - len(years[value]) > 1 and own[0] not in periods.YEARS
        for value, own in numbers.items()
    )
    if len(starts) > 1 or unclear:
        return None
    dated = all(years.values())
    return sorted(labels, key=lambda v: (years[v] if dated else [], numbers[v], labels[v]))


def _round_the_year(filed: list[Answer], found: Mapping[Answer, Moment]) -> list[Answer]:
    """Months with no year may run from November to February: as filed, or after the longest gap."""
    order = sorted(filed, key=found.__getitem__)
    turns = [order[start:] + order[:start] for start in range(len(order))]
    year = PARTS_A_YEAR[found[order[0]].unit]

    def span(turn: list[Answer]) -> int:
        return (found[turn[-1]].part - found[turn[0]].part) % year

    return min(turns, key=lambda turn: (span(turn), turn != filed))


def places_in_time(numbers: Sequence[Answer], cycle: int | None) -> list[float]:
    """Numbers that count the waves leave a gap for one that was skipped."""
    if all(isinstance(number, int | float) and number % 1 == 0 for number in numbers):
        steps = np.diff(np.array(numbers, float)) % (cycle or np.inf)
        if np.all(steps >= 1) and steps.sum() <= 3 * len(steps):
            return np.append(0, steps.cumsum()).tolist()
    return list(map(float, range(len(numbers))))
