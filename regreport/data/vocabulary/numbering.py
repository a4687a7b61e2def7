"""The parts of a label: its own number, its words, and an explanation after them."""

import re
from functools import lru_cache

from regreport.data.vocabulary.folding import folded, without_second_ending
from regreport.data.vocabulary.lexicon import word_list

_NUMBER = r"(?P<number>[-+]?[0-9]{1,6})"
_WORDS = r"(?P<words>[¿¡\"'“(\[]?[^\W\d].*?)"
_MARKED = (
    rf"[(\[]? ?{_NUMBER} ?[)\]](?: ?[-–—=:.](?![0-9]))? ?(?P<words>.*)",
    rf"{_NUMBER}(?:\.?| ?[=:.] (?P<words>.+))",
    rf"{_NUMBER} ?[-–—=:.] ?{_WORDS}",
    rf"{_WORDS} ?[(\[]{_NUMBER}[)\]]",
)
_LEADING = rf"{_NUMBER} {_WORDS}"
_TRAILING = rf"(?P<words>[^\W\d]\D*?)(?: ?[=:] ?| [-–—] |(?<! )[-–—] ?| ){_NUMBER}"
_EXPLANATION = re.compile(r"[(\[:]| [-–—] ")


@lru_cache(maxsize=4096)
def split_number(label: str) -> tuple[float | None, str]:
    """The number and the rest of a label such as "5 - Very good" or "Very good (5)".

    A band, such as "16-19 yrs" or "5 or more", has no number.
    """
    if not any(map(str.isdigit, label)):
        return None, label
    text = " ".join(label.replace("−", "-").split())
    for pattern in (*_MARKED, _LEADING, _TRAILING):
        if match := re.fullmatch(pattern, text):
            words = match["words"] or ""
            if pattern not in _MARKED and _has_band_words(words, number_first=pattern == _LEADING):
                break
            if words[:1] + words[-1:] in ("()", "[]"):
                words = words[1:-1]
            return float(match["number"]), words
    return None, label


def _has_band_words(words: str, number_first: bool) -> bool:
    padded = f" {folded(words)} "
    if not number_first:
        return any(padded.endswith(f" {mark} ") for mark in word_list("bands", "before"))
    outside_brackets = words.partition("(")[0]
    return any(map(str.isdigit, outside_brackets)) or any(
        f" {mark} " in padded for mark in word_list("bands", "after")
    )


@lru_cache(maxsize=4096)
def phrase(label: str) -> str:
    """The form in which a label is looked up: its words, plainly spelled, without its number."""
    words = split_number(label)[1]
    return folded(words) or words.strip()


def is_band(label: str) -> bool:
    """Whether it describes amounts, as "18 to 24" and "90 or more" do."""
    return any(map(str.isdigit, phrase(label)))


def unexplained(label: str) -> str:
    """The phrase before an explanation: "Rarely (once a month)", "Good - no faults"."""
    words = without_second_ending(split_number(label)[1])
    return folded(_EXPLANATION.split(words)[0]) or phrase(label)
