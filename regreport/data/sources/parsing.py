"""What a column of text holds: numbers, truth values, dates or words.

Each block's kinds of cell are counted, and one parser is chosen for the whole column. The
result therefore does not depend on where the blocks begin and end.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regreport.data.sources.calendar import DATE, IMPOSSIBLE, date_formats, to_dates
from regreport.data.sources.numerals import Numerals, plain_numbers
from regreport.data.sources.spelling import STORED_NUMBER, among, is_gap, matches, tidy
from regreport.errors import AmbiguousDataError, Choice, Question

_DATE_NAME = re.compile(
    r"(?i)dat(?:e|a|um)|fecha|timestamp|(?:start|end|survey|interview|recorded)[ _]?dat(?:e|um)"
)
_TRUTH = (
    ("false", "falsch", "faux", "falso", "onwaar"),
    ("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"),
)
"""As spreadsheets write them in English, German, French, Spanish, Portuguese, Italian and Dutch."""
_SCALE_POINT = r"^(?:\(-?(?:\d\d?|100|9+[6-9])\)|\d\d?-)$"
_LABELLED_POINT = r"^(?:\(-?\d{1,3}\)|\d\d?-) *\pL|\pL *\(-?\d{1,3}\)$"
_MISSING_CODE = r"^(?:-\d+|9+[6-9])$"
_SERIALS = (32_874, 54_789)  # 1990 to 2049, as a spreadsheet counts days
_PLAINLY_FRACTIONAL = {
    mark: rf"^-?(?:0?{escaped}\d+|\d+{escaped}(?:\d\d?|\d{{4,}}))$"
    for mark, escaped in ((".", r"\."), (",", ","))
}


@dataclass(frozen=True)
class CellCounts:
    """How many cells of each kind a column has. "." and "," count those that prove that mark."""

    cells: Counter[str] = field(default_factory=Counter)
    units: frozenset[str] = frozenset()
    date_formats: Counter[str] = field(default_factory=Counter)
    example: str = ""
    """A cell that can be read in two ways."""

    def __add__(self, other: "CellCounts") -> "CellCounts":
        return CellCounts(
            self.cells + other.cells,
            self.units | other.units,
            self.date_formats + other.date_formats,
            self.example or other.example,
        )

    @property
    def is_numerical(self) -> bool:
        """False where the numerals are labels: of a scale's points, bands, choices or keys."""
        cells = self.cells
        return not (
            cells["word with digit"] * 10 >= cells["number"]
            or cells["list"] > 0
            or cells["long"] == cells["number"]
            or len(self.units) > 1
            or (bool(self.units & {"%", "seconds"}) and cells["over 1 without unit"] > 0)
            or self.is_numbered_scale
        )

    @property
    def is_numbered_scale(self) -> bool:
        """Whether (3) is a scale's third point. It is -3 only beside other kinds of number."""
        cells = self.cells
        stands_alone = cells["point"] + cells["code"] == cells["number"]
        return cells["point"] > 0 and (stands_alone or cells["labelled point"] > 0)

    @property
    def date_format(self) -> str | None:
        """The one format that fits all the words. Any numbers among them are missing codes."""
        cells = self.cells
        if 4 * self.date_formats[IMPOSSIBLE] > cells["word"]:  # codes, such as 20-45-67
            return None
        formats = [form for form, count in self.date_formats.items() if count == cells["word"]]
        # 01/02/2024 stays as typed. May is both a short and a long name, and means the same.
        is_clear = len({form.replace("%B", "%b") for form in formats}) == 1
        return formats[0] if is_clear and cells["no date"] == cells["number"] else None

    @property
    def may_be_pairs(self) -> bool:
        """Whether every 1,3 here could be two ticked boxes."""
        return self.cells[","] > 0 and self.cells["pair"] == self.cells[","] and not self.cells["."]


@dataclass(frozen=True)
class Parser:
    kind: Literal["numbers", "truth", "dates", "serial dates", "mixed", "text"]
    form: str = "."
    """The decimal mark, or the format of the dates."""


def census(texts: pa.Array) -> CellCounts:
    for mark, pattern in _PLAINLY_FRACTIONAL.items():
        # The counts of a measurement need not be exact, and its cells are too many to inspect.
        first = texts[:100]
        measured = matches(first, pattern).sum() > 50 and len(first.unique()) > 90
        if measured and (numbers := plain_numbers(texts, mark)) is not None:
            filled = ~np.isnan(numbers)
            kinds = {"number": filled, mark: filled, **_sizes(numbers)}
            return CellCounts(_counted(kinds, filled))

    distinct, counts = texts.value_counts().flatten()
    distinct, counts = tidy(distinct), counts.to_numpy()
    is_whole = matches(distinct, r"^-?\d{1,15}$")
    if is_whole.sum() + distinct.null_count == len(distinct):  # ratings and counts
        sizes = _sizes(pc.cast(distinct, pa.float64()).to_numpy(False)) | _codes(distinct)
        return CellCounts(_counted({"number": is_whole, "empty": ~is_whole, **sizes}, counts))

    numerals = Numerals.of(distinct)
    number, bare, lower = numerals.valid, numerals.bare, pc.utf8_lower(distinct)
    word = distinct.is_valid().to_numpy(False) & ~number & ~is_gap(distinct)
    either = numerals.with_point & numerals.with_comma
    stored = matches(distinct, STORED_NUMBER)
    kinds = {
        "number": number,
        "word": word,
        "empty": ~number & ~word,
        "none": among(lower, ("none",)),
        "truth": among(lower, _TRUTH[0] + _TRUTH[1]),
        "word with digit": word & matches(distinct, r"\d"),
        "point": number & matches(distinct, _SCALE_POINT),
        "labelled point": word & matches(distinct, _LABELLED_POINT),
        "list": word & matches(distinct, r"^\d\d?(?:,\d\d?){2,}$"),
        "pair": _rising_pairs(distinct),
        "long": matches(distinct, r"^\d{16,}$"),
        "stored": stored,
        ".": numerals.with_point & ~either & ~stored & matches(bare, "[.,]"),
        ",": numerals.with_comma & ~either,
        "either .": either & matches(bare, r"\."),
        "either ,": either & matches(bare, ","),
        **_codes(distinct),
        **_sizes(np.where(numerals.units == "", numerals.values(), np.nan)),
    }
    doubtful = distinct.filter(kinds["either ."] | kinds["either ,"] | kinds["pair"])
    return CellCounts(
        _counted(kinds, counts),
        frozenset(numerals.units[number]) - {""},
        date_formats(distinct.filter(word), counts[word]),
        doubtful[0].as_py() if len(doubtful) else "",
    )


def _counted(kinds: Mapping[str, np.ndarray], counts: np.ndarray) -> Counter[str]:
    return Counter({kind: int(counts[chosen].sum()) for kind, chosen in kinds.items()})


def _sizes(without_unit: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "over 1 without unit": np.abs(without_unit) > 1,
        "serial": (without_unit >= _SERIALS[0]) & (without_unit < _SERIALS[1]),
    }


def _codes(texts: pa.Array) -> dict[str, np.ndarray]:
    is_code = matches(texts, _MISSING_CODE)
    return {"code": is_code, "no date": is_code | matches(texts, "^0+$")}


def _rising_pairs(texts: pa.Array) -> np.ndarray:
    pairs = matches(texts, r"^[1-9]\d?,[1-9]\d?$")
    halves = pc.split_pattern(texts.filter(pairs), ",").to_pylist()
    pairs[pairs] = [int(low) < int(high) <= 30 for low, high in halves]
    return pairs


@dataclass(frozen=True)
class Convention:
    """What is known of the decimal mark before any cell is seen."""

    chosen: str | None = None
    presumed: str = ""
    """The marks that are read the English way unless the cells say otherwise."""


def choose_parsers(
    censuses: Mapping[str, CellCounts],
    convention: Convention,
    everything: Callable[[], Iterable[CellCounts]],
) -> dict[str, Parser]:
    """A parser for each column. `everything` counts the whole table, should that be needed."""
    parsers = {name: _parser(name, censuses[name], convention, everything) for name in censuses}
    if doubtful := [name for name, parser in parsers.items() if parser is None]:
        cases = ", ".join(f"{censuses[name].example} in {name!r}" for name in doubtful[:5])
        text = f"The data do not show whether a point or a comma marks decimals: {cases}."
        choices = (
            Choice("A point, as in 1,234.5", {"decimal": "."}),
            Choice("A comma, as in 1.234,5", {"decimal": ","}),
        )
        raise AmbiguousDataError([Question(text, choices)])
    return {name: parser for name, parser in parsers.items() if parser}


def _parser(
    name: str,
    found: CellCounts,
    convention: Convention,
    everything: Callable[[], Iterable[CellCounts]],
) -> Parser | None:
    cells = found.cells
    if found.date_format:
        return Parser("dates", found.date_format)
    if not cells["number"]:
        if cells["word"] and cells["truth"] == cells["word"]:
            return Parser("numbers" if cells["empty"] else "truth")
        return Parser("text" if cells["word"] else "numbers")
    if not found.is_numerical:
        return Parser("text")
    if cells["serial"] == cells["number"] + cells["word"] and _DATE_NAME.fullmatch(name):
        return Parser("serial dates")

    # Python writes None for a gap, but beside counts it may be an answer that means 0.
    fractions = sum(cells[kind] for kind in (".", ",", "either .", "either ,", "stored"))
    words = cells["word"] - (cells["none"] if fractions else 0)
    kind: Literal["mixed", "numbers"] = "mixed" if words else "numbers"
    doubtful = {mark for mark in ".," if cells[f"either {mark}"]}
    proven = [mark for mark in ".," if cells[mark]]
    if found.may_be_pairs and not doubtful:
        mark = convention.chosen or _mark_of_table(everything())
        if mark == ".":
            return Parser("text")
        return Parser(kind, ",") if mark or convention.presumed != ".," else None
    if len(proven) == 1 or not doubtful:
        return Parser(kind, proven[0] if proven else ".")
    mark = convention.chosen
    if not (mark or proven):
        mark = _mark_of_table(everything())
        if mark is None and doubtful <= set(convention.presumed):
            mark = "."
    if mark:
        return Parser(kind, mark)
    return Parser("text") if words > cells["number"] else None


def settles_as_numbers(name: str, first: CellCounts, *, has_points: bool) -> bool:
    """Whether its first cells settle that a column of plain numerals is read as it stands.

    Any point in the column might group thousands, unless those cells prove that it marks decimals.
    """
    is_clear = first.cells["number"] > 0 and (first.cells["."] > 0 or not has_points)
    return is_clear and _parser(name, first, Convention(), list) == Parser("numbers")


def _mark_of_table(censuses: Iterable[CellCounts]) -> str | None:
    """The mark that the columns of numbers agree on. A slip or two of the finger prove nothing."""
    marks = [
        max(".,", key=found.cells.__getitem__)
        for found in censuses
        if found.is_numerical
        and not found.may_be_pairs
        and max(found.cells["."], found.cells[","]) * 10 > found.cells["number"]
        and found.cells["number"] > found.cells["word"]
    ]
    return marks[0] if len(set(marks)) == 1 else None


def convert(texts: pa.Array, parser: Parser) -> np.ndarray | pd.api.extensions.ExtensionArray:
    if parser.kind == "numbers" and (numbers := plain_numbers(texts, parser.form)) is not None:
        return numbers
    encoded = texts.dictionary_encode(null_encoding="encode")
    distinct, places = tidy(encoded.dictionary), encoded.indices.to_numpy()
    if parser.kind == "dates":
        distinct = pc.if_else(matches(distinct, DATE), distinct, None)
        return to_dates(distinct, parser.form).to_numpy()[places]
    if parser.kind == "text":
        distinct = pc.replace_substring_regex(distinct, STORED_NUMBER, r"\1")
        return distinct.take(places).to_pandas().array

    numerals = Numerals.of(distinct)
    values = numerals.values(parser.form)
    if parser.kind == "serial dates":
        seconds = pd.to_timedelta((values * 86_400).round(), unit="s")
        return (pd.Timestamp("1899-12-30") + seconds).as_unit("us").to_numpy()[places]
    if parser.kind == "mixed":
        spelled = [repr(value).removesuffix(".0") for value in values[numerals.valid].tolist()]
        distinct = pc.replace_with_mask(distinct, numerals.valid, pa.array(spelled, distinct.type))
        return pc.if_else(is_gap(distinct), None, distinct).take(places).to_pandas().array
    for value, words in enumerate(_TRUTH):
        values[among(pc.utf8_lower(distinct), words)] = value
    return values[places].astype(bool if parser.kind == "truth" else float, copy=False)
