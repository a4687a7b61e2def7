"""A dataset whose reading is settled, as blocks of coded rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats
from regreport.data.coding.answers import stated_missing
from regreport.data.coding.cells import plain, read_block
from regreport.data.coding.codebook import Codebook
from regreport.data.coding.sample import RowSample
from regreport.data.coding.scan import refuse_width
from regreport.data.coding.scheme import Scheme
from regreport.data.dataset import Dataset, Outcome
from regreport.data.design.attrition import Attrition
from regreport.data.design.coder import Coder, model_columns
from regreport.data.design.waves import Waves
from regreport.data.interactions import Interaction, factors_of, interaction_name, products
from regreport.data.names import exact_name
from regreport.data.phrases import Mention, Sentence, listed
from regreport.data.terms import Finding, Ledger, Rows, Term, Variable
from regreport.data.transforms import Basis
from regreport.errors import DataError, SpecError, suggestion
from regreport.progress import parallel_map
from regreport.spec import Spec

HELD_CELLS = 40_000_000


@dataclass(frozen=True)
class Parent:
    """What the whole data show, and one segment's rows cannot."""

    codebook: Codebook
    findings: Sequence[Finding]
    bases: Mapping[str, Basis]
    waves: Waves | None = None
    broken_waves: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Design:
    """The model's terms, and a way through the rows that the analysis uses."""

    dataset: Dataset
    spec: Spec
    """As `resolve` gives it, with `reference` by the names of columns and levels."""
    response: Variable
    terms: tuple[Term, ...]
    segments: tuple[str, ...]
    ledger: Ledger
    _coder: Coder
    _attrition: Attrition
    _segment_values: Mapping[int, Sequence[int | float | str]]
    codebook: Codebook
    _waves: Waves | None = None
    _held: tuple[Rows, ...] | None = None
    withheld: Mapping[str, str] = field(default_factory=dict)
    """Predictors that a report sets aside, and why. One with no reason is not even named."""

    @property
    def schemes(self) -> tuple[Scheme, ...]:
        """Of the predictors."""
        return self._coder.predictors

    @property
    def frequencies(self) -> bool:
        """Whether each row stands for as many cases as its weight says."""
        return self.spec.weights is not None and self.spec.weight_kind == "frequency"

    @property
    def is_segment(self) -> bool:
        return self._coder.segment is not None

    @property
    def broken_segments(self) -> list[str]:
        """Those whose rows are left out because their data look broken."""
        return [self.segments[position] for position in self._coder.eligibility.broken_segments]

    @property
    def waves(self) -> tuple[str, ...]:
        """With `wave`: their names, in order of time. A wave may have no usable row."""
        return self._waves.scheme.variable.levels if self._waves else ()

    @property
    def wave_times(self) -> tuple[float, ...]:
        """Each wave's distance from the first, in periods."""
        return self._waves.times if self._waves else ()

    @property
    def period(self) -> str:
        """week, month, quarter or year; or "wave", for waves that are none of those."""
        return self._waves.period if self._waves else "wave"

    @property
    def broken_waves(self) -> list[str]:
        """Those of `waves` whose rows are left out because their data look broken."""
        return [self.waves[position] for position in self._coder.eligibility.broken_waves]

    def with_schemes(self, changed: Mapping[str, Scheme]) -> "Design":
        """The same rows, with these predictors coded in another way."""
        schemes = {own.variable.name: own for own in self.schemes} | dict(changed)
        terms = tuple(
            replace(term, variables=tuple(schemes[own.name].variable for own in term.variables))
            for term in self.terms
        )
        coder = replace(self._coder, predictors=tuple(schemes.values()))
        return replace(self, terms=terms, _coder=coder)

    def without(self, reason: str, excluded: Bools) -> "Design":
        """Without the rows that `excluded` marks by segment and wave, where place -1 is none."""
        coder, ledger = self._coder, self.ledger
        if coder.excluded is not None:
            excluded = excluded | coder.excluded
        design = replace(self, _coder=replace(coder, excluded=excluded))
        counts = list(design.map("Counting cases", _count_rows))
        used, in_no_wave = (sum(own[place] for own in counts) for place in (0, 1))
        lost = ledger.dropped.get(reason, 0) + ledger.rows_used - used
        findings = tuple(f for f in ledger.findings if in_no_wave or f.kind != "outside_waves")
        dropped = {**ledger.dropped, reason: lost}
        ledger = replace(ledger, rows_used=used, dropped=dropped, findings=findings)
        return replace(design, ledger=ledger)

    def sound_sample(self) -> RowSample:
        """The codebook's sample, without the rows of broken segments and waves."""
        sample, eligibility = self.codebook.scan.sample, self._coder.eligibility
        return RowSample(eligibility.sound_rows(sample.frame), sample.columns)

    @property
    def variables(self) -> tuple[Variable, ...]:
        """In the order of their columns in `Rows`: the predictors, and then the response."""
        return (*(variable for term in self.terms for variable in term.variables), self.response)

    @property
    def interactions(self) -> tuple[Interaction, ...]:
        """Those whose parents are both predictors."""
        known = {variable.name: variable for variable in self.variables}
        pairs = [(known[a], known[b]) for a, b in self.spec.interactions if {a, b} <= known.keys()]
        refuse_width(sum(len(first.columns) * len(second.columns) for first, second in pairs))
        return tuple(Interaction.of(*pair, self.spec.labels) for pair in pairs)

    @property
    def model_terms(self) -> tuple[Term, ...]:
        """`terms`, and then the interactions."""
        return (*self.terms, *(Term(own.name, own.label, (own,)) for own in self.interactions))

    @property
    def set_aside(self) -> dict[str, str]:
        """`withheld`, and the interactions that lack a parent."""
        known = {variable.name for variable in self.variables}
        lacking = {
            interaction_name(pair): Sentence(
                "{x} is left out, because {parent} is.",
                x=Mention(interaction_name(pair), f"“{' × '.join(pair)}”"),
                parent=Mention(parent, f"“{parent}”"),
            )
            for pair in self.spec.interactions
            for parent in pair
            if parent not in known
        }
        return {**lacking, **self.withheld}

    def map_model(self, label: str, work: Callable[[Rows], Outcome]) -> Iterator[Outcome]:
        """`map`, with the columns of `model_terms`."""
        coder, complete = self.model_coding()
        return replace(self, _coder=coder).map(label, partial(_composed, work, complete))

    def model_coding(self) -> tuple[Coder, Callable[[Rows], Rows]]:
        """A coder whose blocks leave room for the products, and the function that adds them."""
        factors = factors_of(self.interactions)
        columns = [column for term in self.terms for column in term.columns]
        coder = replace(self._coder, products=len(factors))
        return coder, partial(_with_products, columns, factors)

    def column(self, name: str) -> pd.Series:
        """Any column of the data as it was read, in the rows used."""
        coder = self._coder
        columns = list(dict.fromkeys([*coder.columns, name]))
        blocks = self.dataset.map(f"Reading {name}", columns, partial(coder.cells_used, name))
        return pd.concat(blocks, ignore_index=True)

    def map(self, label: str, work: Callable[[Rows], Outcome]) -> Iterator[Outcome]:
        """Yield `work(rows)` for each block that has usable rows, in order."""
        if self._held is not None:
            yield from parallel_map(label, work, self._held)
            return
        coder = self._coder
        for outcomes in self.dataset.map(label, coder.columns, partial(coder.run, work)):
            yield from outcomes

    def encode(self, data: Dataset, variables: Sequence[Variable]) -> tuple[Floats, pd.Index]:
        """The variables' model columns for every row of new data, with NaN where it has gaps."""
        coder = self._coder
        ours = (coder.eligibility.weights, *coder.predictors, coder.eligibility.response)
        known = {scheme.variable.name: scheme for scheme in ours if scheme}
        schemes = {}
        for variable in variables:
            name = exact_name(variable.name, data.columns, "predictors")
            if name is None:
                raise DataError(
                    f"The new data have no column {variable.name!r}, which the model needs. "
                    + suggestion(variable.name, data.columns)
                )
            schemes[name] = known[variable.name].also_missing(
                stated_missing(replace(data.columns[name], name=variable.name), self.spec)
            )
        # A model with no terms still needs to know the rows.
        columns = list(schemes) or list(data.columns)[:1]
        parts = list(data.map("Coding the new data", columns, partial(_encode_block, schemes)))
        if not parts:
            return np.empty((sum(scheme.width for scheme in schemes.values()), 0)), pd.RangeIndex(0)
        values, (index, *later) = zip(*parts, strict=True)
        return np.concatenate(values, axis=1), index.append(later)

    def segment(self, label: str) -> "Design":
        """The same terms on one segment's rows. Its ledger has only the counts of rows."""
        position = self._position(label)
        return replace(
            self,
            ledger=self._attrition.ledger(position),
            _coder=replace(self._coder, segment=position),
        )

    def split(self) -> Iterator[tuple[str, "Design"]]:
        """Each segment in turn. One pass fetches the rows of as many as memory should hold."""
        width = 1 + sum(len(term.columns) for term in self.model_terms)
        cells, first = self._attrition.used[: len(self.segments)] * width, 0
        while first < len(cells):
            count = int(np.searchsorted(cells[first:].cumsum(), HELD_CELLS, side="right"))
            if not count or self.dataset.remote:
                yield self.segments[first], self.segment(self.segments[first])
                first += 1
                continue
            wanted = range(first, first := first + count)
            pieces = list(self.map("Sorting into segments", partial(_by_segment, wanted)))
            for position in wanted:
                own = [piece.pop(position) for piece in pieces if position in piece]
                label, held = self.segments[position], (Rows.joined(own),) if own else ()
                yield label, replace(self.segment(label), _held=held)

    def parent_of(self, label: str) -> Parent:
        findings = [finding for finding in self.ledger.findings if label in finding.segments]
        broken = self._coder.eligibility.broken_waves
        bases = {own.name: own.basis for own in self.variables if own.basis}
        return Parent(self.codebook, findings, bases, self._waves, broken)

    def segment_filter(self, label: str) -> dict[str, Sequence[int | float | str]]:
        """The option `where` that keeps one segment's rows."""
        return {**self.spec.where, str(self.spec.by): self._segment_values[self._position(label)]}

    def _position(self, label: str) -> int:
        if label not in self.segments:
            advice = suggestion(label, self.segments) if self.segments else "Set by first."
            raise SpecError(f"There is no segment {label!r}. {advice}")
        return self.segments.index(label)


def _count_rows(rows: Rows) -> tuple[int, int]:
    """All of them, and those in no wave."""
    return len(rows.index), 0 if rows.waves is None else int(np.count_nonzero(rows.waves < 0))


def _with_products(
    columns: Sequence[str], factors: Mapping[str, tuple[str, ...]], rows: Rows
) -> Rows:
    if not factors:
        return rows
    made = products(rows.values, columns, factors)
    return replace(rows, values=np.vstack([rows.values[:-1], made, rows.values[-1:]]))


def _composed(
    work: Callable[[Rows], Outcome], first: Callable[[Rows], Rows], rows: Rows
) -> Outcome:
    return work(first(rows))


def _by_segment(wanted: range, rows: Rows) -> dict[int, Rows]:
    places = pd.Series(rows.segments).groupby(rows.segments).indices
    return {position: rows.take(own) for position, own in places.items() if position in wanted}


def _encode_block(schemes: Mapping[str, Scheme], block: pd.DataFrame) -> tuple[Floats, pd.Index]:
    cells = read_block(block)
    scores = {name: scheme.score(cells[name]) for name, scheme in schemes.items()}
    for name, scheme in schemes.items():
        if (value := scheme.unknown_value(cells[name], scores[name])) is not None:
            levels = scheme.variable.levels
            known = f"the categories {listed(levels, 12)}" if levels else "no such answer"
            raise DataError(
                f"{name!r} in the new data holds {plain(value)!r}, but the model knows {known}. "
                "Correct the value, or empty its cell."
            )
        if scheme.variable.logged and (scores[name] <= 0).any():
            raise DataError(
                f"{name!r} in the new data holds {np.nanmin(scores[name]):g}, but the model takes "
                "its log, which needs a positive number. Correct the value, or empty its cell."
            )
    return model_columns(list(schemes.values()), iter(scores.values()), len(block)), block.index
