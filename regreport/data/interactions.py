"""Interactions: from two predictors' columns to their products."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from regreport.arrays import Floats
from regreport.data.terms import Variable


def interaction_name(pair: Iterable[str]) -> str:
    return ":".join(pair)


@dataclass(frozen=True)
class Interaction(Variable):
    """Each column of one parent times each column of the other. They are not centred."""

    redundant: frozenset[str] = frozenset()
    """The products that are left out, such as that of an empty cell."""

    @classmethod
    def of(cls, first: Variable, second: Variable, labels: Mapping[str, str]) -> "Interaction":
        name = interaction_name((first.name, second.name))
        label = labels.get(name) or f"{first.label} × {second.label}"
        return cls(name, label, parents=(first, second))

    @property
    def factors(self) -> dict[str, tuple[str, ...]]:
        """For each of its columns, the two that are multiplied."""
        pairs = product(*(parent.columns for parent in self.parents))
        named = ((interaction_name(pair), pair) for pair in pairs)
        return {name: pair for name, pair in named if name not in self.redundant}

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.factors)

    @property
    def column_labels(self) -> tuple[str, ...]:
        labels: dict[str, str] = {}
        for parent in self.parents:
            levels = [f"{parent.label}: {level}" for level in parent.levels[1:]]
            labels |= zip(parent.columns, levels or parent.column_labels, strict=True)
        return tuple(f"{labels[a]} × {labels[b]}" for a, b in self.factors.values())

    def relabelled(self, labels: Mapping[str, str]) -> "Interaction":
        """With these labels for its parents."""
        parents = tuple(replace(own, label=labels[own.name]) for own in self.parents)
        return replace(self, parents=parents)


def factors_of(variables: Iterable[Variable]) -> dict[str, tuple[str, ...]]:
    """`Interaction.factors`, of all the interactions among these."""
    interactions = (own for own in variables if isinstance(own, Interaction))
    return {name: pair for own in interactions for name, pair in own.factors.items()}


def products(
    values: Floats, columns: Sequence[str], factors: Mapping[str, tuple[str, ...]]
) -> Floats:
    """(products, rows), from `values`, whose first rows are these `columns`."""
    places = {column: place for place, column in enumerate(columns)}
    made = np.empty((len(factors), values.shape[1]))
    for row, (first, second) in zip(made, factors.values(), strict=True):
        np.multiply(values[places[first]], values[places[second]], out=row)
    return made
