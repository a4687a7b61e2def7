"""What the user chose, and the spec that is in force because of it.

One choice never erases another. A choice that cannot hold for now, such as the tick of a column
that has become the weights, is left out of the spec in force, and holds again when it can.
"""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

from regreport.data.interactions import interaction_name
from regreport.data.names import MAY_SHARE, ROLES, match_names
from regreport.errors import SpecError
from regreport.spec import Spec

Columns = Collection[str]
Groups = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class Choices:
    spec: Spec
    """Each option as it was last set. Together they may contradict each other."""
    unticked: frozenset[str] = frozenset()
    """Columns that are no predictors, whichever options name them."""
    exclusive: frozenset[str] = frozenset()
    """The roles, such as weights, whose column is no predictor while it has the role."""
    focus_of: str | None = None
    """The column that `focus` was picked from, if it was picked in the app."""
    no_intercept: bool = False
    """Whether the chosen model is one of the subsets without an intercept."""

    def with_options(self, options: Mapping[str, Any], columns: Columns) -> Self:
        """With these options set. Those under `report` are set one by one."""
        spec, report = self.spec.replace(**options), options.get("report", {})
        if options.keys() & {"groups", "interactions"}:
            spec = _without_removed_terms(self.spec, spec, columns)
        focus_of = self.focus_of or self.spec.by
        return replace(
            self,
            spec=spec,
            unticked=frozenset() if "predictors" in options else self.unticked,
            exclusive=self.exclusive | (options.keys() & ROLES),
            focus_of=(spec.by if "focus" in report else focus_of) if spec.report.focus else None,
            no_intercept=self.no_intercept and "intercept" not in options and "model" not in report,
        )

    def with_ticks(
        self, names: Collection[str], ticked: bool, listed: Collection[str], columns: Columns
    ) -> Self:
        """`listed` are the predictors so far, which matters if the spec leaves them to the data."""
        patterns = tuple(listed) if self.spec.predictors is None else self.spec.predictors
        if not ticked:
            spec = self.spec.replace(predictors=patterns)
            return replace(self, spec=spec, unticked=self.unticked | set(names))
        roles = self.role_columns(columns)
        covered = {*patterns, *(set(expanded(patterns, columns)) - set(roles.values()))}
        if added := [name for name in names if name not in covered]:
            order = {name: place for place, name in enumerate(columns)}
            patterns = tuple(sorted([*patterns, *added], key=lambda name: order.get(name, -1)))
        return replace(
            self,
            spec=self.spec.replace(predictors=patterns),
            unticked=self.unticked - set(names),
            exclusive=self.exclusive - {role for role in roles if roles[role] in names},
        )

    def role_columns(self, columns: Columns) -> dict[str, str]:
        """The column chosen for each role."""
        typed = {role: name for role in ROLES if (name := getattr(self.spec, role))}
        found = {role: expanded([name], columns) for role, name in typed.items()}
        return {role: names[0] for role, names in found.items() if len(names) == 1}

    def clashes(self, columns: Columns) -> dict[str, str]:
        """Each role that cannot hold for now, with the earlier role that has its column."""
        first: dict[str, str] = {}
        return {
            role: earlier
            for role, name in self.role_columns(columns).items()
            if (earlier := first.setdefault(name, role)) != role
            and (earlier, role) not in MAY_SHARE
        }

    def in_force(self, columns: Columns) -> Spec:
        spec = self.spec
        if not (spec.response and columns):
            return spec
        roles, clashes = self.role_columns(columns), self.clashes(columns)
        taken = {roles[role] for role in roles.keys() & {"response", *self.exclusive}}
        predictor_filter = _PredictorFilter(columns, self.unticked, taken, set(roles.values()))
        changes: dict[str, Any] = dict.fromkeys(clashes) | _terms_in_force(spec, predictor_filter)
        named = changes["predictors"]
        in_use = columns if named is None else _columns_named(changes, columns)
        unused = {*columns} - {*in_use} | predictor_filter.gone
        changes |= _coding_in_force(spec, roles.get("response"), unused, columns)
        if self.no_intercept:
            changes["intercept"] = False
        if "by" in clashes or self.focus_of not in (None, spec.by):
            changes["report"]["focus"] = None
        changes["report"] = spec.report.model_copy(update=changes["report"])
        return spec.model_copy(update=changes)


def expanded(patterns: Iterable[str], columns: Columns) -> tuple[str, ...]:
    """The columns that names and wildcards stand for, passing over any that match nothing."""
    names: list[str] = []
    for pattern in patterns:
        with suppress(SpecError):
            names += [pattern] if pattern in columns else match_names([pattern], columns, "")
    return tuple(names)


def members(groups: Groups, interactions: Iterable[tuple[str, ...]]) -> list[str]:
    """The names in the groups and the interactions."""
    return [name for own in (*groups.values(), *interactions) for name in own]


@dataclass(frozen=True)
class _PredictorFilter:
    """Takes the columns that are no predictors for now out of lists of names."""

    columns: Columns
    unticked: Collection[str]
    taken: Collection[str]
    """The columns that are no predictors while they have a role."""
    reserved: Collection[str]
    """The columns of all the roles, which a wildcard passes over by itself."""

    @property
    def gone(self) -> set[str]:
        return {*self.unticked, *self.taken}

    def kept(self, patterns: Iterable[str], terms: Mapping[str, bool]) -> tuple[str, ...]:
        """`terms` says of each group and interaction if it holds. Wildcards stay if they can."""
        gone, kept = self.gone, []
        for pattern in patterns:
            if pattern in terms:
                kept += [pattern] * terms[pattern]
                continue
            names = expanded([pattern], self.columns) or (pattern,)
            meant = [name for name in names if len(names) == 1 or name not in self.reserved]
            left = [name for name in meant if name not in gone]
            kept += [pattern] if left and left == meant else left
        return tuple(dict.fromkeys(kept))


def _terms_in_force(spec: Spec, predictor_filter: _PredictorFilter) -> dict[str, Any]:
    """The options that name predictors or terms, without those that are gone."""
    columns = predictor_filter.columns
    groups = {
        name: left for name, own in spec.groups.items() if (left := predictor_filter.kept(own, {}))
    }
    holds = {name: name in groups for name in spec.groups}
    sides = ([predictor_filter.kept([side], holds) for side in pair] for pair in spec.interactions)
    pairs = tuple(pair for own in sides for pair in product(*own) if pair[0] != pair[1])
    products = _products(pairs, groups, columns)
    holds |= {own: own in products for own in _products(spec.interactions, spec.groups, columns)}
    model = spec.report.model
    if not isinstance(model, str):
        group_of = {name: group for group in groups for name in expanded(groups[group], columns)}
        model = tuple(
            dict.fromkeys(group_of.get(own, own) for own in predictor_filter.kept(model, holds))
        )
    return {
        "predictors": spec.predictors and predictor_filter.kept(spec.predictors, holds),
        "groups": groups,
        "interactions": pairs,
        "include": predictor_filter.kept(spec.include, holds),
        "labels": {
            k: text for k, text in spec.labels.items() if k in columns or holds.get(k, True)
        },
        "report": {"model": model},
    }


def _columns_named(options: Mapping[str, Any], columns: Columns) -> set[str]:
    joined = members(options["groups"], options["interactions"])
    return set(expanded([*options["predictors"], *options["include"], *joined], columns))


def _products(pairs: Iterable[tuple[str, ...]], groups: Groups, columns: Columns) -> set[str]:
    """The names of the interactions' terms."""
    ungrouped = ([groups.get(side, (side,)) for side in pair] for pair in pairs)
    sides = ([expanded(own, columns) or own for own in pair] for pair in ungrouped)
    return {interaction_name(pair) for own in sides for pair in product(*own)}


def _coding_in_force(
    spec: Spec, response: str | None, unused: set[str], columns: Columns
) -> dict[str, Any]:
    """Curves, boxes and reference levels, where the column's kind and role allow them."""
    categories, numbers = {*spec.categorical}, set(expanded(spec.numeric, columns))
    return {
        "reverse": tuple(name for name in spec.reverse if name not in categories),
        "recode": {
            name: own
            for name, own in spec.recode.items()
            if isinstance(own, dict) or name not in categories
        },
        "transform": {
            name: curve
            for name, curve in spec.transform.items()
            if name not in categories
            and (curve == "log" if name == response else name not in unused)
        },
        "reference": {
            name: level for name, level in spec.reference.items() if name not in unused | numbers
        },
    }


def _without_removed_terms(before: Spec, spec: Spec, columns: Columns) -> Spec:
    """A removed group leaves its columns in its place, and a removed interaction leaves nothing."""
    old, new = (_products(own.interactions, own.groups, columns) for own in (before, spec))
    replacements: dict[str, tuple[str, ...]] = dict.fromkeys(old - new, ())
    replacements |= {name: own for name, own in before.groups.items() if name not in spec.groups}

    def replaced(terms: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(own for term in terms for own in replacements.get(term, [term])))

    # A group or a pair makes its columns predictors, and they stay so without it.
    implied = members(before.groups, before.interactions)
    model = spec.report.model
    return spec.replace(
        predictors=None if spec.predictors is None else replaced([*spec.predictors, *implied]),
        include=replaced(spec.include),
        interactions=[
            own for pair in spec.interactions for own in product(*map(replaced, zip(pair)))
        ],
        labels={
            k: text for k, text in spec.labels.items() if k in columns or k not in replacements
        },
        report={"model": model if isinstance(model, str) else replaced(model)},
    )
