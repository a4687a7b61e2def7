"""What a report calls things: a shared stem is said once, and equal labels are told apart."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from regreport.data.interactions import Interaction
from regreport.data.phrases import worded
from regreport.data.terms import Finding
from regreport.document.language.wording import quoted, series
from regreport.errors import RegreportError
from regreport.stats.model import INTERCEPT
from regreport.stats.problem import Problem, remembered

LONG_LABEL = 48
SHORTEST_STEM, SHORTEST_UNMARKED_STEM = 20, 40
QUESTION_WORDS = 5
LONGEST_NAME = 64
_SEPARATOR = re.compile(r"[:?…]\s+|\.{3}\s*|\s+[-–—|]\s+")
_CUTS = ((True, _SEPARATOR, SHORTEST_STEM), (False, re.compile(" "), SHORTEST_UNMARKED_STEM))
_LOOSE = " :-–—|,;…"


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
    """In quotation marks."""
    stems: str
    """Sentences that give the wording which was taken off the labels; often empty."""

    def said(self, message: Finding | RegreportError | str) -> str:
        """An audit's finding or an error as a report says it: by the labels, with no advice."""
        if not isinstance(message, str):
            message = message.text if isinstance(message, Finding) else message.reason
        return worded(
            message, {n: quoted(label) for n, label in {**self.columns, **self.short}.items()}
        )

    def quote(self, name: str) -> str:
        return quoted(self.short[name])

    def listed(self, names: Iterable[str], most: int = 5, joiner: str = "and") -> str:
        return series(map(self.quote, names), most, joiner)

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
        bare, stems = _without_stems(labels)
    whole = labels | bare
    short = _told_apart({name: clip(label) for name, label in whole.items()})
    for name, interaction in interactions.items():
        crossed = " × ".join(short[parent.name] for parent in interaction.parents)
        whole[name] = short[name] = problem.spec.labels.get(name) or crossed
    columns = {name: name for name in (INTERCEPT, *problem.model.intercept_names(True))}
    for variable in (response, *problem.variables):
        renamed = replace(variable, label=short[variable.name])
        if isinstance(renamed, Interaction):
            renamed = renamed.relabelled(short)
        columns |= zip(renamed.columns, renamed.column_labels, strict=True)
    return Names(_told_apart(whole), short, columns, quoted(short[response.name]), stems)


def clip(label: str, length: int = LONGEST_NAME) -> str:
    if len(label) <= length:
        return label
    cut = textwrap.shorten(label, length, placeholder="…")
    return cut if len(cut) > length / 2 else label[: length - 1] + "…"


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


def _without_stems(labels: Mapping[str, str]) -> tuple[dict[str, str], str]:
    """Long labels lose the opening or the ending that they share with others."""
    bare, said = dict(labels), []
    for name, label in labels.items():
        if len(label) > LONG_LABEL:  # survey tools put the question's number first
            bare[name] = re.sub(rf"(?i)^{re.escape(name)}[.:)]?\s+(?:[-–]\s+)?(?=\S)", "", label)
    for opening in (True, False):
        shared = _shared(bare, opening)
        rests = {
            name: (bare[name][len(stem) :] if opening else bare[name][: -len(stem)]).strip(_LOOSE)
            for stem, members in shared.items()
            for name in members
        }
        bare |= rests
        if opening and len(shared) > 1 and len(set(rests.values())) < len(rests):
            # The same items were asked about in several ways, so the stems hold the difference.
            for stem, tail in _tails(shared).items():
                bare |= {name: f"{tail} {rests[name]}" for name in shared[stem]}
        for stem, members in shared.items():
            named = series((quoted(clip(bare[name], 32)) for name in members), most=3)
            whose = "All the labels" if len(members) == len(labels) else f"The labels of {named}"
            wording = stem.strip(_LOOSE)
            part = f"begin {quoted(wording + ' …')}" if opening else f"end {quoted('… ' + wording)}"
            said.append(f"{whose} {part}.")
    return bare, " ".join(said)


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
        for punctuated, pattern, shortest in _CUTS:
            for gap in pattern.finditer(label):
                cut = gap.end() if opening else gap.start()
                stem, rest = (label[:cut], label[cut:])[:: 1 if opening else -1]
                if len(stem) >= shortest and any(map(str.isalpha, rest)):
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
        if question or max(map(len, different)) > LONG_LABEL:
            stems[stem] = free
            taken.update(free)
    return stems
