"""The option `reference`: which category of a predictor the others are compared with."""

from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase

from regreport.data.coding.answers import named_answers, value_labels
from regreport.data.coding.cells import to_answer
from regreport.data.coding.codebook import Codebook
from regreport.data.coding.entry import Entry
from regreport.data.coding.scheme import Scheme
from regreport.data.names import exact_name, fold, match_names
from regreport.data.phrases import listed
from regreport.errors import SpecError

_MOST_LISTED = 12


def with_references(
    codebook: Codebook, schemes: Mapping[str, Scheme], *, in_segment: bool
) -> dict[str, Scheme]:
    """The schemes that the option applies to, each with the chosen level first.

    A segment keeps its own reference where it lacks the level that the whole data have.
    """
    changed = {}
    for name, typed in _wanted(codebook, schemes, in_segment).items():
        scheme, levels = schemes[name], schemes[name].variable.levels
        found = _levels_named(typed, codebook.entries[name], scheme)
        if len(found) == 1:
            first, others = found[0], [place for place in range(len(levels)) if place != found[0]]
            scheme = scheme.with_levels([first, *others])
            changed[name] = replace(scheme, variable=replace(scheme.variable, usual_place=first))
        elif not in_segment:
            choices = listed([repr(levels[p]) for p in found or range(len(levels))], _MOST_LISTED)
            fault = "matches several categories" if found else "is no category in the rows used"
            raise SpecError(
                f"reference gives {typed!r} for {name!r}, which {fault}. Choose from {choices}."
            )
    return changed


def _wanted(codebook: Codebook, schemes: Mapping[str, Scheme], in_segment: bool) -> dict[str, str]:
    """By categorical predictor. A column's own entry beats a wildcard's."""
    wild: dict[str, str] = {}
    named: dict[str, str] = {}
    columns = codebook.dataset.columns
    for pattern, typed in codebook.spec.reference.items():
        matched = match_names([pattern], columns, "reference")
        usable = [name for name in matched if name in schemes and schemes[name].variable.levels]
        if not usable and not in_segment:
            raise SpecError(_not_categorical(pattern, matched, codebook, schemes))
        exact = exact_name(pattern, columns, "reference") is not None
        (named if exact else wild).update(dict.fromkeys(usable, typed))
    return wild | named


def _not_categorical(
    pattern: str, matched: tuple[str, ...], codebook: Codebook, schemes: Mapping[str, Scheme]
) -> str:
    name = matched[0]
    if len(matched) > 1 or name not in schemes:
        known = [repr(own) for own, scheme in schemes.items() if scheme.variable.levels]
        advice = f"Choose from {listed(known, _MOST_LISTED)}." if known else "There are none."
        return f"reference names {pattern!r}, which is not a categorical predictor. {advice}"
    if codebook.entries[name].scoring is None:
        return f"reference names {name!r}, which has one category in the rows used. Remove it."
    answers = codebook.entries[name].answers
    values = [] if answers.many else [repr(answers.label(value)) for value in answers.counts]
    held = f" ({listed(sorted(values), _MOST_LISTED)})" if values else ""
    return (
        f"reference names {name!r}, which is not categorical: its values{held} are read as "
        "numbers. To compare them as categories, add it to the option categorical."
    )


def _levels_named(typed: str, entry: Entry, scheme: Scheme) -> list[int]:
    """By the level's name, else by a code or label in the data, else by a wildcard."""
    names = [fold(level) for level in scheme.variable.levels]
    if fold(typed) in names:
        return [names.index(fold(typed))]
    answers = entry.answers
    meant = named_answers([typed], value_labels(answers.column))
    meant = [*answers.sources(to_answer(typed)), *meant]
    if places := [int(scheme.scores[answer]) for answer in meant if answer in scheme.scores]:
        return places[:1]
    return [place for place, name in enumerate(names) if fnmatchcase(name, fold(typed))]
