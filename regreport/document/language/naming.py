"""What a report calls things: a shared stem is said once, and equal labels are told apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from regreport.data.interactions import Interaction
from regreport.data.phrases import worded
from regreport.data.terms import Finding
from regreport.document.language.shortening import (
    LONG_LABEL,
    LONGEST_NAME,
    LOOSE,
    clip,
    is_balanced,
    short_forms,
)
from regreport.document.language.wording import capital, quoted, series
from regreport.errors import RegreportError
from regreport.stats.model import INTERCEPT
from regreport.stats.problem import Problem, remembered

SHORTEST_STEM, SHORTEST_UNMARKED_STEM = 20, 40
QUESTION_WORDS = 5
_SEPARATOR = re.compile(r"[:?…]\s+|\.{3}\s*|\s+[-–—|]\s+|\s+(?=[(\[][^][()]+[)\]]$)")
_CUTS = ((True, _SEPARATOR), (False, re.compile(" ")))
_CONDITION = re.compile(r"(?:if|unless) ")
_MOST_PLAIN_WORDS = 5
_MOSTLY = 0.75
# Words of a statement or a list, which would run into the sentence around them.
_NO_NOUN_PHRASE = re.compile(
    r"(?i)\b(?:and|or|but|i|we|you|they|it|me|us|them|my|is|are|was|were|has|have|had|do|does|did|"
    r"can|will|would|not|how|what|when|who|that|than)\b"
    r"|^(?:\w+(?:able|ible|ly|ful|ous|ive|ic|ish|less|ern|[^e]ed)|other|none|all|yes|no|good)$"
    r"|^(?:\w+[^e]ed (?:by|with|in|to)|easy|hard|\w+s (?:to|a|an|the)|offers|makes|gives|cares)\b"
)


@dataclass(frozen=True)
class Names:
    """Each mapping is by the data's own name, and no two of its values are equal."""

    whole: Mapping[str, str]
    """Variables, groups and the response, without any shared stem."""
    short: Mapping[str, str]
    """The same, cut to a length that suits a sentence or a row of a table."""
    columns: Mapping[str, str]
    """The model's columns, the intercept and the response."""
    response: str
    """As `quote` gives it."""
    stems: str
    """Sentences that give the wording which was taken off the labels; often empty."""
    plain: frozenset[str] = frozenset()
    """Those whose short labels are plain noun phrases, which need no quotation marks."""

    def said(self, message: Finding | RegreportError | str) -> str:
        """An audit's finding or an error as a report says it: by the labels, with no advice."""
        if not isinstance(message, str):
            message = message.text if isinstance(message, Finding) else message.reason
        return worded(
            message, {n: quoted(label) for n, label in {**self.columns, **self.short}.items()}
        )

    def quote(self, name: str) -> str:
        """As a sentence names it: in quotation marks, unless it is `plain`."""
        return self.short[name] if name in self.plain else quoted(self.short[name])

    def listed(self, names: Iterable[str], most: int = 5, joiner: str = "and") -> str:
        """If one of those that are named needs quotation marks, all have them."""
        names = list(names)
        labels = self.of(names)
        shown = names if len(names) <= most else names[: most - 1]
        return series(labels if self.plain.issuperset(shown) else map(quoted, labels), most, joiner)

    def of(self, names: Iterable[str]) -> list[str]:
        return [self.short[name] for name in names]


@remembered
def names_of(problem: Problem) -> Names:
    response = problem.response
    interactions = {own.name: own for own in problem.variables if own.parents}
    given = {own.name: own.label for own in (*problem.variables, response)}
    given |= {term.name: term.label for term in problem.terms}
    labels = {name: label for name, label in given.items() if name not in interactions}
    labels = {name: " ".join(label.split()) or name for name, label in labels.items()}
    if len(labels[response.name]) <= LONGEST_NAME:  # the title uses it, so it keeps its stem
        bare, stems = _without_stems({n: x for n, x in labels.items() if n != response.name})
    else:
        bare, stems = _without_stems(labels, response.name)
    whole = labels | bare
    short = _told_apart(short_forms(whole, reworded=not whole.keys() & problem.spec.labels))
    plain = _plain({name: label for name, label in short.items() if name != response.name})
    plain |= _plain({response.name: short[response.name]})
    for name, interaction in interactions.items():
        crossed = " × ".join(short[parent.name] for parent in interaction.parents)
        whole[name] = short[name] = problem.spec.labels.get(name) or crossed
    columns = {name: name for name in (INTERCEPT, *problem.model.intercept_names(True))}
    for variable in (response, *problem.variables):
        renamed = replace(variable, label=short[variable.name])
        if isinstance(renamed, Interaction):
            renamed = renamed.relabelled(short)
        columns |= zip(renamed.columns, renamed.column_labels, strict=True)
    called = short[response.name] if response.name in plain else quoted(short[response.name])
    return Names(_told_apart(whole), short, columns, called, stems, plain)


def _plain(labels: Mapping[str, str]) -> frozenset[str]:
    """None unless most are noun phrases: among statements, a short one is a statement too."""
    found = frozenset(name for name, label in labels.items() if _is_noun_phrase(label))
    return found if len(found) >= _MOSTLY * len(labels) else frozenset()


def _is_noun_phrase(label: str) -> bool:
    """Its capital letter shows where it starts."""
    worded = re.fullmatch(r"[^\W\d_]{2}(?:[^\W\d_]|[ ’'/-])+", label) and label[0].isupper()
    short = len(label.split()) <= _MOST_PLAIN_WORDS and quoted(label).endswith("”")
    return bool(worded) and short and not _NO_NOUN_PHRASE.search(label)


def column_label(problem: Problem, name: str) -> str:
    """For a column that is not in the model, such as the weights or a filter."""
    declared = problem.source and problem.source.design.dataset.columns.get(name)
    return clip(problem.spec.labels.get(name) or (declared and declared.label) or name)


def _told_apart(labels: Mapping[str, str]) -> dict[str, str]:
    uses = Counter(label.casefold() for label in labels.values())
    return {
        name: label if uses[label.casefold()] == 1 or label == name else f"{label} ({name})"
        for name, label in labels.items()
    }


def _without_stems(labels: Mapping[str, str], response: str = "") -> tuple[dict[str, str], str]:
    """Long labels lose the opening or the ending that they share with others."""
    bare, said = dict(labels), []
    for name, label in labels.items():
        if len(label) > LONG_LABEL:  # survey tools put the question's number first
            bare[name] = re.sub(rf"(?i)^{re.escape(name)}[.:)]?\s+(?:[-–]\s+)?(?=\S)", "", label)
    for opening in (True, False):
        shared = _shared(bare, opening)
        rests = {
            name: _opened(_tidied(bare[name][len(stem) :]))
            if opening
            else _tidied(bare[name][: -len(stem)])
            for stem, members in shared.items()
            for name in members
        }
        if not opening and len(set((bare | rests).values())) < len(set(bare.values())):
            break  # the endings are what tells these labels apart
        bare |= rests
        if opening and len(shared) > 1 and len(set(rests.values())) < len(rests):
            # The same items were asked about in several ways, so the stems hold the difference.
            for stem, tail in _tails(shared).items():
                bare |= {name: f"{tail} {rests[name]}" for name in shared[stem]}
        for stem, members in shared.items():
            named = series((quoted(clip(bare[name], 32)) for name in members), most=3)
            whose = "All the labels" if len(members) == len(labels) else f"The labels of {named}"
            if set(labels) - set(members) == {response}:
                whose = "The drivers’ labels"
            wording = stem.strip(LOOSE)
            part = f"begin {quoted(wording + ' …')}" if opening else f"end {quoted('… ' + wording)}"
            said.append(f"{whose} {part}.")
    return bare, " ".join(said)


def _tidied(rest: str) -> str:
    """Some survey tools put the item in brackets after the question."""
    return re.sub(r"^\[([^][]*)\]$|^\(([^()]*)\)$", r"\1\2", rest.strip(LOOSE))


def _opened(rest: str) -> str:
    """With a capital, now that it starts the label, unless it is a name such as "iPhone"."""
    first = re.split(r"[\s,/-]", rest)[0]
    return capital(rest) if first.isalpha() and first.islower() else rest


def _tails(stems: Iterable[str]) -> dict[str, str]:
    """The last few words of each stem, if those tell the stems apart."""
    words = {stem: stem.split() for stem in stems}
    tails = {
        stem: "…" * (len(own) > QUESTION_WORDS) + " ".join(own[-QUESTION_WORDS:])
        for stem, own in words.items()
    }
    return tails if len(set(tails.values())) == len(tails) else {}


def _shared(labels: Mapping[str, str], opening: bool) -> dict[str, list[str]]:
    """Stems and who has them. One that ends at punctuation is preferred, and then the commonest."""
    holders: dict[tuple[bool, str], list[str]] = defaultdict(list)
    for name, label in labels.items():
        for punctuated, pattern in _CUTS:
            for gap in pattern.finditer(label):
                cut = gap.end() if opening else gap.start()
                stem, rest = (label[:cut], label[cut:])[:: 1 if opening else -1]
                long_enough = punctuated or len(stem) >= SHORTEST_STEM
                stands = any(map(str.isalpha, rest)) and not _CONDITION.match(rest)
                if long_enough and stands and is_balanced(stem):
                    holders[punctuated, stem].append(name)
    stems, taken = {}, set[str]()
    for (punctuated, stem), members in sorted(
        holders.items(), key=lambda item: (item[0][0], len(item[1]), len(item[0][1])), reverse=True
    ):
        free = [name for name in members if name not in taken]
        different = {labels[name] for name in free}
        if len(different) < (2 if punctuated else 3):
            continue
        # Short labels keep what they share, which may be their meaning, unless it is a question.
        question = punctuated and len(re.findall(r"\w+", stem)) >= QUESTION_WORDS
        long = question or max(map(len, different)) > LONG_LABEL
        # What nearly all have, such as a brand's name, tells none of them apart.
        everywhere = len(different) >= max(3 if opening else 2, _MOSTLY * len(labels))
        shortest = SHORTEST_STEM if punctuated or everywhere else SHORTEST_UNMARKED_STEM
        if (long and len(stem) >= shortest) or (punctuated and everywhere):
            stems[stem] = free
            taken.update(free)
    return stems
