"""Columns that cannot explain anything: identifiers, contact details, dates and free text."""

import re
from collections.abc import Callable, Mapping

import pandas as pd

from regreport.data import vocabulary
from regreport.data.coding.answers import Answers
from regreport.data.coding.profile import FEW_NUMBERS
from regreport.data.names import name_words
from regreport.data.vocabulary.periods import is_date
from regreport.spec import Spec

EMPTY = "empty"
HARDLY_ANSWERED = "hardly anyone answered"
IDENTIFIER = "identifier"
CONTACT = "contact details"
PERIOD = "the period of the survey"

MOST_LEVELS_UNASKED = 100
TOO_MANY_LEVELS = f"more than {MOST_LEVELS_UNASKED} categories"
_LEAST_SHARE = 0.1
_FEWEST_ANSWERS = 10
_CONTACT = re.compile(
    r"[^@\s]+@[^@\s]+\.\w+|(https?://|www\.)\S+|\d{1,3}(\.\d{1,3}){3}|([\da-f]{0,4}:){3,7}[\da-f]+"
    r"|\+?(\(?\d\)?[-. /]?){9,15}"
)


def hardly_answered(answered: int, asked: int) -> bool:
    return answered < _LEAST_SHARE * asked or answered < min(_FEWEST_ANSWERS, asked / 2)


def reason_to_leave_out(
    answers: Answers, spec: Spec, tools: Mapping[str, str], *, named: bool, asked: int
) -> str | None:
    """Why a column is no predictor. Less is held against one that the user `named`.

    `tools` gives the survey tool that each of a tool's own columns comes from.
    """
    name = answers.name
    declared = name in spec.categorical or name in spec.numeric or name in spec.recode
    if not (declared or named) and name in tools:
        return f"added by {tools[name]}"
    if not answers.answered:
        return EMPTY
    if not declared:
        if answers.texts and (reason := _unusable_text(answers, named)):
            return reason
        if not named and (reason := _unusable_numbers(answers, spec)):
            return reason
    if (not named or spec.missing == "impute") and hardly_answered(answers.answered, asked):
        return HARDLY_ANSWERED
    return None


def _unusable_text(answers: Answers, named: bool) -> str | None:
    profile, texts = answers.profile, answers.texts
    rows = sum(texts.values())

    def share(matches: Callable[[str], object]) -> float:
        return sum(count for text, count in texts.items() if matches(text)) / rows

    if answers.text_rows > answers.answered / 2 and share(is_date) >= 0.9:
        return "date"
    named_as_contact = vocabulary.name_kind(answers.name) == "contact" and len(texts) > 14
    if named_as_contact or (len(texts) > 2 and share(_CONTACT.fullmatch) >= 0.5):
        return CONTACT
    if answers.mostly_numbers:
        jumbled = len(texts) > FEW_NUMBERS and answers.text_rows > 0.1 * answers.answered
        return "a mix of numbers and text" if jumbled and not named else None
    variety = profile.distinct_texts / profile.texts if profile.many_texts else len(texts) / rows
    singles = [text for text, count in texts.items() if count == 1]
    wordy = sum(text.count(" ") + 1 for text in singles) > 2 * len(singles)
    if wordy and len(singles) >= max(5, len(texts) / 2):
        return "free text"
    if variety > 0.9 and rows >= 5:
        return IDENTIFIER
    if not named and len(singles) > max(FEW_NUMBERS, len(texts) / 2):
        return "free text"
    if not named and (profile.many_texts or answers.many or len(texts) > MOST_LEVELS_UNASKED):
        return TOO_MANY_LEVELS
    return None


def _unusable_numbers(answers: Answers, spec: Spec) -> str | None:
    profile, kind = answers.profile, vocabulary.name_kind(answers.name)
    if answers.name in spec.where and len(answers.counts) == 1 and not answers.many:
        return "the same in every row that the filter keeps"
    if kind is None and "id" not in answers.name.lower():
        return None
    if not (profile.numbers and profile.whole) or len(answers.code_labels) > 1:
        return None
    varied = answers.many or len(answers.counts) > 11 or len(answers.counts) == answers.answered
    keyed = "id" in name_words(answers.name) and len(answers.counts) > 2
    if kind in ("identifier", "person") and (varied or keyed):
        return IDENTIFIER
    if kind == "contact" and varied and profile.high >= 1e6:
        return CONTACT
    if kind == "postcode" and (answers.many or len(answers.counts) > MOST_LEVELS_UNASKED):
        return TOO_MANY_LEVELS
    return None


def is_serial_number(answers: Answers, by_respondent: pd.Series | None = None) -> bool:
    """Whether it counts the rows, or is a long number of fixed length that never repeats.

    Beside ratings, that is an identifier under any name. Among amounts it may be a trend.
    Of stacked data, `by_respondent` has one value for each of some respondents.
    """
    profile = answers.profile
    if not (answers.many and profile.whole):
        return False
    span = profile.high - profile.low + 1
    long = profile.low >= 1e8 and len(f"{profile.low:.0f}") == len(f"{profile.high:.0f}")
    if by_respondent is not None:
        return by_respondent.is_unique and (long or span <= profile.rows)
    return profile.all_differ and (long or span == profile.rows)
