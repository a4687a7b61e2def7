"""Short forms of long labels. A label loses whole phrases, the least telling first."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from regreport.document.language.wording import capital

LONG_LABEL, LONGEST_NAME = 48, 64
LOOSE = " :-–—|,;…"
_LONGEST_IF_NEEDED = 76
_FEWEST_WORDS = 3

_NUMBER = re.compile(r"^[A-Z]{1,2}\d+[a-z]?(?:[._]\d+)*[.:)]\s+|^Q\d\w*\s+(?:[-–]\s+)?")
_ASIDE = re.compile(r"\s*(?:\([^()]*\)|\[[^][]*\])")
_INSTRUCTION = re.compile(
    r"(?i)(?<=[.?])\s+(?:please|select|choose|tick|use|using|answer|if you)\b[^:]*$"
    r"|,?\s+(?:(?:on|using) a (?:\S+ )?scale\b|where \d+ ?(?:is|means|=)).*$"
)
_LEAD_IN = re.compile(
    r"(?i)^(?:and |now |finally,? )*(?:thinking|based on|considering|taking|on a|using a|where \d"
    r"|in general|in your|all in all|all things|overall|during|when you|if you|compared)\b.*?[,.:]"
    r"\s+(?=(?:how|to what|please|would|do|did)\b)"
)
_YOU = r"(?:are|were) you|would you say you are|have you been"
# A question's frame, and what stands in its place.
_FRAMES = [
    (re.compile(rf"(?i)^(?:and )?(?:{frame})[:,]?\s+(?=[\w\"“])"), replacement)
    for frame, replacement in (
        (
            rf"how (?:satisfied|happy)(?: or \w+)? (?:{_YOU})(?: overall)? with",
            "Satisfaction with ",
        ),
        (rf"how likely(?: or \w+)? (?:{_YOU}|would you be) to", "Likelihood to "),
        (r"how likely is it that you (?:would|will)", "Likelihood to "),
        (r"how important(?: to you)? (?:is|was|are|were)(?! it\b)", "Importance of "),
        (rf"how confident (?:{_YOU}) that", "Confidence that "),
        (r"how easy(?: or \w+)? (?:is|was|did you find) it(?: for you)? to", "Easy to "),
        (r"(?:how (?:would|do|did) you|please) rate(?: us (?:on|for))?", ""),
        (
            r"(?:to what extent|how (?:much|strongly|far)) (?:do|would) you agree(?: or disagree)? "
            r"(?:that|with (?:the|this)(?: following)? statement|with the following)",
            "",
        ),
        (r"(?:do you agree|would you say|do you (?:feel|think)) that", ""),
    )
]
_CLAUSE_WORDS = (
    "such as|for example|including|because|so that|when|whenever|while|whether|even|although|"
    "compared|rather than|which|who|where|if|after|before|during|without|regardless"
)
_PREPOSITIONS = "in|at|on|for|from|with|by|about|across|throughout|over|through|within|via"
# Where a phrase ends, and how many more letters a cut there must keep to be worth its risk.
_BOUNDARIES = [
    (re.compile(rf"[;:?]\s|(?<=[a-z]{{3}})\.\s|\s[-–—|]\s|\s[(\[]|,?\s(?:{_CLAUSE_WORDS})\s"), 0),
    (re.compile(rf"\s(?:{_PREPOSITIONS}|that|you)(?=\s)|,\s(?:and|but|so)\s"), 10),
    (re.compile(r",\s|\s(?:and|or|but)\s"), 18),
]
_TWO_PREPOSITIONS = re.compile(rf"(?:\s(?:{_PREPOSITIONS})){{2}}\s")
_UNFINISHED_LIST = re.compile(r",(?: \S+){1,2}$")
_DANGLING = re.compile(
    rf"(?i)(?:^|\s)(?:{_PREPOSITIONS}|{_CLAUSE_WORDS}|a|an|the|of|to|and|or|but|that|than|as|my|"
    r"your|our|their|its|is|are|was|were|be|been|has|have|had|having|not|no|very|more|most|how|"
    r"what|can|could|will|would|(?<!to )do|does|did|i|we|you|they|feel|feels|think|know|sure|keep|"
    r"keeps|kept|deal|deals|dealt|rely|depends|care|cares|satisfied|satisfaction|provided|"
    r"only|both)$"
)


def is_balanced(text: str) -> bool:
    pairs = all(text.count(left) == text.count(right) for left, right in ("()", "[]", "“”"))
    return pairs and text.count('"') % 2 == 0


def clip(label: str, length: int = LONGEST_NAME) -> str:
    """At most so long, with an ellipsis where it was cut: if possible, at the end of a phrase."""
    if len(label) <= length:
        return label
    return f"{_first_phrases(label, length - 1) or _first_words(label, length - 1)}…"


def short_forms(labels: Mapping[str, str], reworded: bool) -> dict[str, str]:
    """Labels that differ still do. If `reworded`, short questions lose their frames too."""
    long = any(len(label) > LONG_LABEL for label in labels.values())
    plain = {name: _unframed(own) if long or reworded else own for name, own in labels.items()}
    short = {name: _shortened(label, LONGEST_NAME) for name, label in plain.items()}
    for fuller in (plain, labels):
        alike = defaultdict(list)
        for name, label in short.items():
            alike[label.casefold()].append(name)
        for names in alike.values():
            if len({fuller[name].casefold() for name in names}) > 1:
                short |= _with_differences({name: fuller[name] for name in names}, short[names[0]])
    return short | dict(_too_general(short, plain))


def _too_general(short: Mapping[str, str], full: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Longer forms for those that were cut down to the opening of other labels."""
    for name, label in short.items():
        if label == full[name]:
            continue
        longer = {own: full[own] for own in short if short[own].startswith(f"{label} ")}
        if longer and len(full[name]) <= _LONGEST_IF_NEEDED:
            yield name, full[name]
        elif longer:
            differences = dict(_with_differences({name: full[name], **longer}, label))
            yield name, differences.get(name, label)


def _unframed(label: str) -> str:
    """What a question asks about: "How would you rate the food?" gives "Food"."""
    text = _LEAD_IN.sub("", _NUMBER.sub("", label))
    text = _INSTRUCTION.sub("", text) or text
    for frame, replacement in _FRAMES:
        if found := frame.match(text):
            subject = text[found.end() :].rstrip("?.")
            subject = re.sub(r'^["“]([^"“”]*?)\.?["”]$', r"\1", subject)
            if re.match(r"(?i)(?:each of )?(?:the following|these)\b", subject):
                break
            return capital(replacement + (subject if replacement else subject.removeprefix("the ")))
    if text.endswith("?") and text.startswith("the "):  # its frame went as a shared stem
        return capital(text[4:-1])
    return label if text == label else capital(text)


def _shortened(label: str, length: int) -> str:
    if len(label) <= length:
        return label
    bare = _ASIDE.sub("", label).strip(LOOSE + ".") or label
    return bare if len(bare) <= length else _first_phrases(bare, length) or clip(bare, length)


def _first_phrases(label: str, length: int) -> str | None:
    """The best opening that fits and ends where a phrase does."""
    merits = {
        head: len(head) - risk
        for boundary, risk in reversed(_BOUNDARIES)
        for gap in boundary.finditer(label[: 2 * length])
        if length / 3 <= len(head := label[: gap.start()].rstrip(LOOSE)) <= length
        and _stands(head, label)
    }
    return max(merits, key=merits.__getitem__, default=None)


def _stands(head: str, label: str) -> bool:
    """In "looking for on the website", the first preposition belongs with the verb."""
    if _TWO_PREPOSITIONS.match(label, len(head)) or _UNFINISHED_LIST.search(head):
        return False
    stranded = _TWO_PREPOSITIONS.match(label, max(head.rfind(" "), 0))
    complete = bool(stranded) or not _DANGLING.search(head)
    return complete and len(head.split()) >= _FEWEST_WORDS and is_balanced(head)


def _first_words(label: str, length: int) -> str:
    heads = [label[: gap.start()].rstrip(LOOSE) for gap in re.finditer(" ", label[: length + 1])]
    whole = [head for head in heads if is_balanced(head) and not _DANGLING.search(head)]
    if whole and len(whole[-1]) > length / 2:
        return whole[-1]
    cut = label[:length]  # a name, or a script without spaces
    return cut if is_balanced(cut) else re.sub(r'[][()“”"]', "", cut)


def _with_differences(labels: Mapping[str, str], shared: str) -> Iterator[tuple[str, str]]:
    """Each label as their shared short form, followed by the phrase in which it first differs."""
    words = {name: label.split() for name, label in labels.items()}
    for name, own in words.items():
        if len(labels[name]) <= LONGEST_NAME:
            yield name, labels[name]
            continue
        start = max((_words_shared(own, each) for each in words.values() if each != own), default=0)
        if start >= len(own):  # the others go on from where this one ends
            continue
        ending = " ".join(own[start:])
        while start and _DANGLING.search(own[start - 1]) and len(ending) < LONGEST_NAME / 3:
            start -= 1
            ending = " ".join(own[start:])
        ending = _shortened(ending.strip(LOOSE + ".?"), LONGEST_NAME // 2)
        ending = ending if is_balanced(ending) else re.sub(r'[][()“”"]', "", ending)
        opening = _shortened(shared, LONGEST_NAME - len(ending) - 3).removesuffix("…")
        yield name, f"{opening} … {ending}"


def _words_shared(first: Sequence[str], second: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))))
