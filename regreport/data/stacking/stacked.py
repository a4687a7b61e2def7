"""A wide dataset seen with a row for each respondent and brand. Blocks are stacked as they pass."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Ints
from regreport.data.dataset import Column, Dataset, Outcome, Work
from regreport.data.names import exact_name
from regreport.data.sources.spelling import spell
from regreport.data.sources.tables import KeptTable, block_rows, slices, unique_names
from regreport.data.stacking.grid_layout import GridLayout, layout_of
from regreport.data.stacking.grid_questions import GridQuestion
from regreport.data.stacking.pairing import Pairer, Pairing
from regreport.data.stacking.shared_codes import Code, merged_column, translation
from regreport.data.stacking.tick_boxes import as_yes_or_no, find_tick_boxes
from regreport.errors import DataError, SpecError, suggestion
from regreport.progress import parallel_map
from regreport.spec import Spec

_RESPONDENT_NAMES = ("respondent", "respondent number")
_MOST_KEPT_CELLS = 20_000_000


class Source(NamedTuple):
    """The wide column that holds one brand's answers to a question."""

    column: str
    new_codes: Mapping[Code, Code]
    tick_box: bool
    """Whether an empty cell means No, and any other Yes."""


@dataclass(frozen=True)
class Stacker:
    """Stacks blocks. It holds no data, so it is cheap to send to a cluster's workers."""

    brands: tuple[str, ...]
    brand_column: str
    sources: Mapping[str, Sequence[Source | None]]
    """By question, and then by brand."""
    plain: Mapping[str, str]
    """The wide name of each column that is repeated in all of a respondent's rows."""
    asked: tuple[Column, ...]
    """The response and the predictors. A brand with no answer to any of them has no row."""

    def needs(self, columns: Sequence[str]) -> list[str]:
        questions = [*(own.name for own in self.asked), *columns]
        sources = (own for name in questions for own in self.sources.get(name, ()) if own)
        plain = (self.plain[name] for name in columns if name in self.plain)
        return list(dict.fromkeys([*plain, *(source.column for source in sources)]))

    def run(self, columns: Sequence[str], work: Work[Outcome], wide: pd.DataFrame) -> list[Outcome]:
        step, outcomes = max(block_rows(len(columns)) // len(self.brands), 1), []
        for start in range(0, len(wide), step):
            block = self.stacked(columns, wide.iloc[start : start + step])
            outcomes += [work(block)] if len(block) else []
        return outcomes

    def stacked(self, columns: Sequence[str], wide: pd.DataFrame) -> pd.DataFrame:
        rows, brands = np.nonzero(self._were_asked(wide))
        places = brands * len(wide) + rows
        cells = {}
        for name in columns:
            if name in self.sources:
                cells[name] = _joined(wide, self.sources[name]).array.take(places)
            elif name in self.plain:
                cells[name] = wide[self.plain[name]].array.take(rows)
            elif name == self.brand_column:
                cells[name] = pd.Categorical.from_codes(brands, self.brands)
            else:  # the respondent
                cells[name] = wide.index.to_numpy()[rows] + 1
        return pd.DataFrame(cells, self._index(wide.index, rows, brands), copy=False)

    def _index(self, wide: pd.Index, rows: Ints, brands: Ints) -> pd.MultiIndex:
        codes, labels = wide.to_flat_index().factorize()
        names = [wide.name or "row", self.brand_column]
        return pd.MultiIndex([labels, self.brands], [codes[rows], brands], names=names)

    def _were_asked(self, wide: pd.DataFrame) -> Bools:
        """By respondent and brand. An unticked box is often 0, though nobody saw it."""
        asked = np.full((len(wide), len(self.brands)), not self.asked)
        for place, column in enumerate(self.asked):
            for brand, source in enumerate(self.sources[column.name]):
                if source and not asked[:, brand].all():
                    asked[:, brand] |= _answered(wide[source.column], column, zero=place == 0)
        return asked


def _answered(cells: pd.Series, column: Column, zero: bool) -> Bools:
    if cells.dtype.kind not in "fiub":
        return (cells.notna() & ~cells.isin(column.missing_texts)).to_numpy()
    numbers = cells.to_numpy(float)
    answered = ~np.isnan(numbers) & (zero | (numbers != 0))
    for low, high in column.missing_ranges:
        answered &= (numbers < low) | (numbers > high)
    return answered


def _joined(wide: pd.DataFrame, sources: Sequence[Source | None]) -> pd.Series:
    """The brands' columns end to end, in a type that a block may have."""
    parts = {place: _recoded(wide[own.column], own) for place, own in enumerate(sources) if own}
    filled = {
        place: part for place, part in parts.items() if part.dtype.kind != "f" or part.count()
    }
    kinds = {part.dtype for part in filled.values()}
    if all(isinstance(kind, pd.CategoricalDtype) for kind in kinds) and len(kinds) > 1:
        filled = _with_same_categories(filled)
    elif len(kinds) > 1 and all(kind.kind in "fiub" for kind in kinds):
        filled = {place: part.astype(float) for place, part in filled.items()}
    elif len(kinds) > 1:
        filled = {place: _as_text(part) for place, part in filled.items()}
    like = next(iter(filled.values()), pd.Series([], dtype=float)).iloc[:0]
    if len(filled) < len(sources) and like.dtype.kind in "iub":
        filled, like = {at: part.astype(float) for at, part in filled.items()}, like.astype(float)
    empty = (
        like.reset_index(drop=True).reindex(range(len(wide)))
        if len(filled) < len(sources)
        else like
    )
    return pd.concat([filled.get(place, empty) for place in range(len(sources))], ignore_index=True)


def _recoded(cells: pd.Series, source: Source) -> pd.Series:
    if source.tick_box:
        return as_yes_or_no(cells)
    if not (new := source.new_codes):
        return cells
    plain = cells.astype(object) if cells.dtype.kind == "O" else cells
    return plain.mask(plain.isin(new), plain.map(new))


def _as_text(cells: pd.Series) -> pd.Series:
    return cells.astype(object).map(spell, na_action="ignore").astype(object)


def _with_same_categories(parts: Mapping[int, pd.Series]) -> dict[int, pd.Series]:
    """In the order of the fullest list."""
    kinds = sorted((part.dtype for part in parts.values()), key=lambda own: -len(own.categories))
    categories = list(dict.fromkeys(value for kind in kinds for value in kind.categories))
    ordered = all(kind.ordered for kind in kinds) and len(categories) == len(kinds[0].categories)
    return {at: part.cat.set_categories(categories, ordered=ordered) for at, part in parts.items()}


class _View(Dataset):
    """The wide data through a `Stacker`."""

    def __init__(self, wide: Dataset, columns: Mapping[str, Column]) -> None:
        self._wide, self.columns = wide, columns
        self.name, self.path, self.remote, self.notes = (
            wide.name,
            wide.path,
            wide.remote,
            wide.notes,
        )

    def _map_through(
        self,
        stacker: Stacker,
        wide: Dataset,
        label: str,
        columns: Sequence[str],
        work: Work[Outcome],
    ) -> Iterator[Outcome]:
        for name in columns:
            if name not in self.columns:
                hint = suggestion(name, self.columns)
                raise DataError(f"There is no column {name!r} in {self.name}. {hint}")
        needed = stacker.needs(columns) or list(wide.columns)[:1]
        run = partial(stacker.run, list(dict.fromkeys(columns)), work)
        return (outcome for outcomes in wide.map(label, needed, run) for outcome in outcomes)

    def unstacked(self) -> Dataset:
        return self._wide

    def fingerprint(self) -> str:
        return self._wide.fingerprint()


class Stacked(_View):
    """Its columns are known from the names alone. The brands are paired when rows are first read.

    A block's index has the wide row's position, from 0, and the brand.
    """

    stacked_by: str
    respondent: str

    def __init__(self, wide: Dataset, layout: GridLayout, declared: Mapping[str, Sequence[str]]):
        self.layout, self.declared, self.stacked_by = layout, declared, layout.word
        self._pairer = Pairer(layout.response, layout.predictors, declared)
        questions = (layout.response, *layout.predictors, *layout.unused)
        self._questions = {question.name: question for question in questions}
        question_of = {own.column: question for question in questions for own in question.members}
        sure, columns = self._pairer.sure_columns, {}
        self._plain: dict[str, str] = {}
        self._kept = pd.DataFrame()
        for name, column in wide.columns.items():
            if (question := question_of.get(name)) is None:
                new = _free_name([name], wide.columns) if name == layout.word else name
                columns[new], self._plain[new] = replace(column, name=new), name
            elif question.name not in columns:
                members = [own for own in question.members if own.column in sure]
                columns[question.name] = merged_column(
                    question, members or question.members, wide.columns
                )
        self.respondent = _free_name(_RESPONDENT_NAMES, {*columns, layout.word})
        brand = Column(layout.word, layout.word.replace("_", " ").capitalize(), measure="nominal")
        respondent = Column(self.respondent, "Respondent")
        super().__init__(wide, {brand.name: brand, **columns, respondent.name: respondent})
        self.notes += tuple(
            f"The data’s own column {old!r} was renamed {new!r}."
            for new, old in self._plain.items()
            if new != old
        )

    @cached_property
    def pairing(self) -> Pairing:
        return self._pairer.settled(self._wide)

    @cached_property
    def tick_boxes(self) -> frozenset[str]:
        brands = self.pairing.brands
        columns = {self.layout.response.name: [brand.response.column for brand in brands]}
        for question, column in (item for brand in brands for item in brand.columns.items()):
            columns.setdefault(question, []).append(column)
        return find_tick_boxes(self._wide, columns)

    @cached_property
    def stacker(self) -> Stacker:
        layout, brands = self.layout, self.pairing.brands
        columns: list[dict[str, str | None]] = [
            {layout.response.name: own.response.column, **own.columns} for own in brands
        ]
        for question, (brand, own) in product(layout.unused, zip(brands, columns, strict=True)):
            own[question.name] = brand.column_in(question)
        sources = {
            name: [self._source(question, own.get(name)) for own in columns]
            for name, question in self._questions.items()
        }
        used = [own.name for own in (layout.response, *layout.predictors)]
        # If every question is a tick box, empty cells are answers and show nothing.
        asked = (
            () if self.tick_boxes.issuperset(used) else tuple(map(self.columns.__getitem__, used))
        )
        names = tuple(unique_names(brand.name for brand in brands)[0])
        return Stacker(names, self.stacked_by, sources, self._plain, asked)

    def _source(self, question: GridQuestion, column: str | None) -> Source | None:
        member = next((m for m in question.members if m.column == column), None)
        if member is None:
            return None
        codes = translation(member, self._wide.columns[member.column], self.columns[question.name])
        return Source(member.column, codes, question.name in self.tick_boxes)

    @cached_property
    def _numbered(self) -> Dataset:
        return self._wide.numbered()

    def map(self, label: str, columns: Sequence[str], work: Work[Outcome]) -> Iterator[Outcome]:
        if (frame := self._in_memory(label, list(dict.fromkeys(columns)))) is not None:
            return parallel_map(label, work, slices(frame))
        return self._map_through(self.stacker, self._numbered, label, columns, work)

    def _in_memory(self, label: str, columns: list[str]) -> pd.DataFrame | None:
        """A table in memory is stacked once, and not for every pass, unless it is very large."""
        wide, kept = self._numbered, self._kept
        if not (isinstance(wide, KeptTable) and columns and self.columns.keys() >= set(columns)):
            return None
        if new := [name for name in columns if name not in kept]:
            rows = sum(wide.map(label, [self.pairing.brands[0].response.column], len))
            if rows * len(self.stacker.brands) * (len(new) + kept.shape[1]) > _MOST_KEPT_CELLS:
                return None
            needed = self.stacker.needs(new) or list(wide.columns)[:1]
            more = self.stacker.stacked(new, pd.concat(wide.map(label, needed, lambda own: own)))
            arrays = {name: own.array for frame in (kept, more) for name, own in frame.items()}
            kept = self._kept = pd.DataFrame(arrays, more.index, copy=False)
        return pd.DataFrame({name: kept[name].array for name in columns}, kept.index, copy=False)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_kept": pd.DataFrame()}  # a pickle would hold every column twice

    def arranged(self, new: Dataset) -> Dataset:
        """Every row of wide data gives one for each brand. Data that are stacked pass unchanged."""
        if not self._questions.keys().isdisjoint(new.columns):
            return new

        def found(name: str) -> str | None:
            return exact_name(name, new.columns, "predictors")

        sources = {
            question: [s._replace(column=c) if s and (c := found(s.column)) else None for s in own]
            for question, own in self.stacker.sources.items()
        }
        sources = {question: own for question, own in sources.items() if any(own)}
        plain = {name: own for name, old in self._plain.items() if (own := found(old))}
        columns = {name: self.columns[name] for name in (self.stacked_by, *sources)}
        columns |= {name: replace(new.columns[own], name=name) for name, own in plain.items()}
        stacker = replace(self.stacker, sources=sources, plain=plain, asked=())
        return _NewRows(new, columns, stacker)


class _NewRows(_View):
    def __init__(self, wide: Dataset, columns: Mapping[str, Column], stacker: Stacker) -> None:
        super().__init__(wide, columns)
        self._stacker = stacker

    def map(self, label: str, columns: Sequence[str], work: Work[Outcome]) -> Iterator[Outcome]:
        return self._map_through(self._stacker, self._wide, label, columns, work)


def _free_name(wanted: Sequence[str], taken: Collection[str]) -> str:
    """The first that no column has in any case, or else one numbered as pandas numbers repeats."""
    folded = {name.casefold() for name in taken}
    numbered = (f"{wanted[0]}.{number}" for number in count(1))
    return next(n for names in (wanted, numbered) for n in names if n.casefold() not in folded)


def stack(dataset: Dataset, spec: Spec) -> Dataset:
    """The data as the spec sees them: stacked if its response has a placeholder. No row is read."""
    wide = dataset.unstacked()
    layout = layout_of(wide, spec)
    if layout is None:
        return wide
    if spec.correlation_n is not None:
        raise SpecError("A correlation matrix has no rows to stack. Name its columns in full.")
    same = isinstance(dataset, Stacked) and (dataset.layout, dataset.declared) == (
        layout,
        spec.pairing,
    )
    return dataset if same else Stacked(wide, layout, spec.pairing)
