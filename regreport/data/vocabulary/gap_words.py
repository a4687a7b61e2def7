"""Labels that are no answer, and those that are a scale's midpoint."""

import re
from functools import lru_cache

from regreport.data.vocabulary.folding import folded, without_second_ending
from regreport.data.vocabulary.grammar import readings
from regreport.data.vocabulary.lexicon import languages, word_list
from regreport.data.vocabulary.numbering import phrase, split_number, unexplained

_UNSURE = ("hesitant", "unsure")
_NO_ANSWER = (*_UNSURE, "no_answer")
_OFF_SCALE = ("refusal", "off_scale")
_KINDS = ("neutral", *_NO_ANSWER, *_OFF_SCALE)
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_LONGEST_COMPOUND = 24


def is_no_answer(label: str) -> bool:
    """Whether it is no answer in any column: "Don't know", "Prefer not to say", "N/A"."""
    return label_kind(label) in _NO_ANSWER


def is_unsure(label: str) -> bool:
    """Whether it is no answer outside a scale, but an answer in the middle of one."""
    return label_kind(label) in _UNSURE


def is_off_scale(label: str) -> bool:
    """Whether it is a gap beside ratings or amounts, though perhaps a category elsewhere."""
    return label_kind(label) in _OFF_SCALE


def may_be_no_answer(label: str) -> bool:
    return is_no_answer(label) or is_off_scale(label)


def is_neutral(label: str) -> bool:
    """Whether it is a plain midpoint, such as "Neither agree nor disagree"."""
    return label_kind(label) == "neutral"


@lru_cache(maxsize=4096)
def label_kind(label: str) -> str | None:
    """The list of answers that has it. A "hesitant" label is a midpoint about as often as it is
    "don't know". A "refusal" is no answer even among categories, if it labels a code.
    """
    words = phrase(label)
    if words and not words.strip("-–—.?"):
        return "off_scale"
    if kind := _recognised(words):
        return kind
    asides = _BRACKETED.findall(without_second_ending(split_number(label)[1]))
    if any(_recognised(folded(aside)) in _NO_ANSWER for aside in asides):
        return "no_answer"
    # A reason may follow: "N/A - I have no car".
    kind = _recognised(unexplained(label))
    return kind if kind in ("no_answer", "unsure") else None


def _recognised(words: str) -> str | None:
    return _whole(words) or _compound(words.split())


def _whole(words: str) -> str | None:
    kind = next((kind for kind in _KINDS if words in word_list("answers", kind)), None)
    return kind or ("neutral" if _is_neither_nor(words) else None)


def _is_neither_nor(words: str) -> bool:
    for form in word_list("answers", "neither_nor"):
        neither, _, nor = form.partition(" ... ")
        if words.startswith(f"{neither} "):
            first, found, second = words.removeprefix(f"{neither} ").partition(f" {nor} ")
            if found and (_are_opposites(first, second) or _are_opposites(second, first)):
                return True
    return False


def _are_opposites(first: str, second: str) -> bool:
    return any(
        second in (prefix + first for prefix in language.prefixes)
        or (readings(first, language) and readings(second, language, any_stem=True))
        for language in languages()
    )


def _compound(words: list[str]) -> str | None:
    """The kind of a label that is wholly made of non-answers and remarks: "Don't know/refused"."""
    kinds = _parts(words) if 1 < len(words) <= _LONGEST_COMPOUND else None
    if not kinds:
        return None
    if "neutral" in kinds:
        return "neutral" if set(kinds) <= {"neutral", *_UNSURE} else None
    if len(set(kinds)) == 1 and kinds[0] != "refusal":
        return kinds[0]
    if set(kinds) & set(_UNSURE):
        return "unsure"
    if "no_answer" in kinds or (len(kinds) > 1 and "refusal" in kinds):
        return "no_answer"
    return "refusal"


def _parts(words: list[str]) -> list[str] | None:
    """The kinds of the listed phrases that the words divide into, remarks aside; else None."""
    kinds_up_to: dict[int, list[str]] = {0: []}
    for start in range(len(words)):
        if start not in kinds_up_to:
            continue
        for stop in range(start + 1, len(words) + 1):
            part = " ".join(words[start:stop])
            if kind := _whole(part):
                kinds_up_to.setdefault(stop, [*kinds_up_to[start], kind])
            elif part in word_list("answers", "remarks"):
                kinds_up_to.setdefault(stop, kinds_up_to[start])
    return kinds_up_to.get(len(words))
