"""From the names and wildcards that users type to the data's own names."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from itertools import product
from typing import Any

from regreport.data.dataset import PLACEHOLDER, Dataset
from regreport.data.interactions import interaction_name
from regreport.data.name_hints import hint
from regreport.errors import SpecError
from regreport.spec import Spec

ROLES = ("response", "weights", "cluster", "strata", "by", "wave")
MAY_SHARE = {("strata", "by"), ("strata", "wave"), ("by", "wave"), ("cluster", "wave")}


def fold(text: str) -> str:
    """Text without the differences of case and spacing that people do not mean."""
    return " ".join(text.split()).casefold()


def _plainest(text: str) -> str:
    """Without accents and apostrophes too, which keyboards and systems write in several ways."""
    return fold(re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFD", text)))


def name_words(name: str) -> list[str]:
    """The words of a column's name, in lower case: RespondentID and respondent_id are alike.

    A placeholder is none of them: trust_{brand} holds ratings, and not brands.
    """
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", PLACEHOLDER.sub(" ", name))
    return [word.lower() for word in words]


def match_names(patterns: Iterable[str], known: Iterable[str], option: str) -> tuple[str, ...]:
    """The known names that the patterns stand for, each once, in the order asked.

    A pattern is the exact name, else the name spelt loosely, else a range or a wildcard.
    """
    return _expand(patterns, dict.fromkeys(known), option)


def match_terms(
    patterns: Iterable[str],
    terms: Collection[str],
    interactions: Collection[str],
    option: str,
    reserved: Collection[str] = (),
) -> tuple[str, ...]:
    """The same, where only a pattern with a colon can stand for one of the interactions."""
    every = dict.fromkeys([*terms, *interactions])
    plain = {name: None for name in terms if name not in interactions}
    found = (_expand([own], every if ":" in own else plain, option, reserved) for own in patterns)
    return tuple(dict.fromkeys(name for names in found for name in names))


def _expand(
    patterns: Iterable[str], known: Collection[str], option: str, reserved: Collection[str] = ()
) -> tuple[str, ...]:
    """Wildcards pass over the `reserved` names."""
    names: list[str] = []
    for pattern in patterns:
        name = exact_name(pattern, known, option)
        names += [name] if name is not None else _wildcard(pattern, known, option, reserved)
    return tuple(dict.fromkeys(names))


def _numbered(pattern: str, known: Collection[str], option: str) -> list[str]:
    """The columns of a range as SAS writes it, such as x1-x10 or q01-q12; else none."""
    ends = re.fullmatch(r"(.*?)([0-9]{1,6}) ?- ?\1([0-9]{1,6})", fold(pattern))
    if ends is None:
        return []
    stem, first, last = ends.groups()
    numbers = range(int(first), int(last) + 1)
    return [_one(f"{stem}{number:0{len(first)}}", known, option) for number in numbers]


def exact_name(typed: str, known: Collection[str], option: str) -> str | None:
    """The known name that was typed, perhaps in another case or spacing, or with other accents."""
    if typed in known:
        return typed
    plain = _plainest(typed)
    alike = [name for name in known if _plainest(name) == plain]
    alike = [name for name in alike if fold(name) == fold(typed)] or alike
    if len(alike) > 1:
        raise SpecError(
            f"{typed!r} in {option!r} could be {' or '.join(map(repr, alike))}. Type it exactly."
        )
    return alike[0] if alike else None


def _wildcard(
    pattern: str, known: Collection[str], option: str, reserved: Collection[str]
) -> list[str]:
    if not re.search(r"[*?[]", pattern):
        if numbered := _numbered(pattern, known, option):
            return numbered
        raise SpecError(f"There is no {pattern!r}, which {option!r} names. {hint(pattern, known)}")
    # Survey exports have names such as Q1[price], so brackets are first taken as typed.
    for spelt, form in product((fold, _plainest), (pattern.replace("[", "[[]"), pattern)):
        wanted = spelt(form)
        found = [name for name in known if fnmatchcase(spelt(name), wanted)]
        if free := [name for name in found if name not in reserved]:
            return free
        if found:
            raise SpecError(
                f"{pattern!r} in {option!r} matches only {', '.join(map(repr, found))}, which "
                "the analysis uses for something else. Name other columns."
            )
    raise SpecError(f"Nothing matches {pattern!r} in {option!r}. {hint(pattern, known)}")


def _one(typed: str, known: Collection[str], option: str) -> str:
    first, *others = _expand([typed], known, option)
    if others:
        stacks = option == "response" and typed.count("*") == 1
        raise SpecError(
            f"{option!r} takes one column, and {typed!r} matches {len(others) + 1}, such as "
            f"{first!r} and {others[0]!r}. Name one."
            + f" If each is a brand's, {typed.replace('*', '{brand}')!r} stacks them."
            * stacks
        )
    return first


def _by_name(
    table: Mapping[str, Any], known: Collection[str], option: str, reserved: Collection[str] = ()
) -> dict[str, Any]:
    """A column's own entry beats a wildcard's; of two wildcards the later wins."""
    wild: dict[str, Any] = {}
    named: dict[str, Any] = {}
    for pattern, value in table.items():
        if (name := exact_name(pattern, known, option)) is not None:
            named[name] = value
        else:
            wild |= dict.fromkeys(_wildcard(pattern, known, option, reserved), value)
    return wild | named


def resolve(dataset: Dataset, spec: Spec) -> Spec:
    """The spec under the data's own names, with wildcards expanded. No row is read.

    Its `weights` is a column or None, never False. Stacked data are clustered by respondent,
    unless the spec names a cluster.
    """
    known = dataset.columns

    def column(typed: str, option: str) -> str:
        bare = dataset.stacked_by and PLACEHOLDER.fullmatch(typed) and typed not in known
        return _one(typed[1:-1] if bare else typed, known, option)  # by="{brand}" is by="brand"

    roles = {
        role: column(typed, role)
        for role in ROLES
        if (typed := getattr(spec, role)) not in (None, False)
    }
    if dataset.respondent:
        roles.setdefault("cluster", dataset.respondent)
    role_of = {name: role for role, name in reversed(roles.items())}
    for role, name in roles.items():
        if role_of[name] != role and (role_of[name], role) not in MAY_SHARE:
            raise SpecError(
                f"{name!r} is given for both {role_of[name]!r} and {role!r}. Choose one."
            )
    helpers = [name for role, name in roles.items() if role != "response"]

    groups = {
        group: _expand(members, known, "groups", role_of) for group, members in spec.groups.items()
    }
    group_of = _group_of(groups, known)
    terms = {**known, **groups}
    interactions = _interactions(spec, terms, groups, role_of)
    parents = tuple(name for pair in interactions.values() for name in pair)
    forced = match_terms(spec.include, terms, interactions, "include", role_of)
    include = tuple(own for name in forced for own in interactions.get(name, [name]))
    predictors = None
    if spec.predictors is not None:
        alone = (
            name for name in spec.predictors if not exact_name(name, interactions, "predictors")
        )
        listed = (*_expand(alone, terms, "predictors", role_of), *include, *groups, *parents)
        predictors = tuple(dict.fromkeys(c for name in listed for c in groups.get(name, [name])))
        if not predictors:
            raise SpecError("'predictors' is empty. Name some, or leave it out to use all columns.")
    for name in (*(predictors or ()), *include, *group_of, *parents):
        if role_of.get(name) == "response":
            raise SpecError(f"{name!r} is the response, so it cannot be a predictor too.")

    categorical = _expand(spec.categorical, known, "categorical", role_of)
    numeric = _expand(spec.numeric, known, "numeric", helpers)
    reverse = _expand(spec.reverse, known, "reverse", helpers)
    for option, names in (("numeric", numeric), ("reverse", reverse)):
        if both := [name for name in names if name in categorical]:
            raise SpecError(f"{both[0]!r} is in both 'categorical' and {option!r}. Choose one.")
    if dataset.stacked_by and dataset.stacked_by not in (*categorical, *numeric, *reverse):
        categorical += (dataset.stacked_by,)  # brands may be numbered

    _expand(spec.reference, known, "reference")  # which of them are categorical is known later
    transform = _by_name(spec.transform, known, "transform", role_of)
    if transform.get(roles["response"], "log") != "log":
        raise SpecError(
            f"{roles['response']!r} is the response, and the only transform of a response is 'log'."
        )

    return spec.model_copy(
        update={
            "weights": None,
            **roles,
            "predictors": predictors,
            "groups": groups,
            "interactions": tuple(interactions.values()),
            "include": tuple(dict.fromkeys(group_of.get(own, own) for own in (*include, *forced))),
            "categorical": categorical,
            "numeric": numeric,
            "reverse": reverse,
            "missing_codes": _by_name(spec.missing_codes, known, "missing_codes", helpers),
            "recode": _by_name(spec.recode, known, "recode", helpers),
            "good_end": _by_name(spec.good_end, known, "good_end", helpers),
            "transform": transform,
            "labels": _by_name(spec.labels, {**terms, **interactions}, "labels", interactions),
            "where": {column(name, "where"): kept for name, kept in spec.where.items()},
        }
    )


def named_predictors(spec: Spec) -> set[str]:
    """What the user asked for: by listing it, forcing it, or putting it in a group or a pair."""
    joined = (name for names in (*spec.groups.values(), *spec.interactions) for name in names)
    return {*(spec.predictors or ()), *spec.include, *joined}


def _interactions(
    spec: Spec,
    terms: Collection[str],
    groups: Mapping[str, tuple[str, ...]],
    reserved: Collection[str],
) -> dict[str, tuple[str, ...]]:
    """Each pair once, by its term's name. A wildcard or a group gives a pair for each column."""
    found: dict[frozenset[str], tuple[str, ...]] = {}
    for typed in spec.interactions:
        matches = (_expand([side], terms, "interactions", reserved) for side in typed)
        sides = ([own for name in names for own in groups.get(name, [name])] for names in matches)
        pairs = [pair for pair in product(*sides) if pair[0] != pair[1]]
        if not pairs:
            raise SpecError(
                f"'interactions' pairs {typed[0]!r} with itself. For a curve, give it the "
                "transform 'quadratic'."
            )
        for pair in pairs:
            found.setdefault(frozenset(pair), pair)
    named = {interaction_name(pair): pair for pair in found.values()}
    if taken := [name for name in named if name in terms]:
        raise SpecError(
            f"The interaction {taken[0]!r} has the name of a column or a group. Rename that, or "
            "give the pair the other way round."
        )
    return named


def _group_of(groups: Mapping[str, tuple[str, ...]], known: Collection[str]) -> dict[str, str]:
    group_of: dict[str, str] = {}
    for group, members in groups.items():
        if not members:
            raise SpecError(f"The group {group!r} has no columns. Name some, or remove it.")
        if group in known and group not in members:
            raise SpecError(f"The group {group!r} has the name of another column. Rename it.")
        for name in members:
            if group_of.setdefault(name, group) != group:
                raise SpecError(
                    f"{name!r} is in two groups, {group_of[name]!r} and {group!r}. Choose one."
                )
    return group_of
