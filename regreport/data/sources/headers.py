"""Finding the column names at the top of a sheet or a text file, among titles, labels and units."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, takewhile, zip_longest

import numpy as np

from regreport.data.sources.excerpt import Excerpt, TextRows, quoted
from regreport.data.sources.spelling import name_of
from regreport.data.sources.tables import no_rows
from regreport.data.vocabulary import may_be_no_answer
from regreport.errors import AmbiguousDataError, Choice, DataError, Question

_MOST_TITLE_ROWS = 60
_MOST_LABEL_ROWS = 3
_LONGEST_UNIT = 12
_MOST_KINDS_OF_NON_ANSWER = 4
_DASHES = ("-", "–", "—")
_SURVEYMONKEY = ("Response", "Open-Ended Response")
"""What it writes under a question that has no items."""
_QUALTRICS = '"ImportId"'
_UNIT = re.compile(
    r"(?i)^\w{1,3}$|[\d%°/(\[$€£¥]|^(?:point|punt|punkt|score|rating|scale|skala|likert|per ?cent"
    r"|prozent|year|jahr|año|month|week|day|hour|minut|second|dollar|euro|count|num|integer|unit"
    r"|met[er]|mile|inch|feet|pound|kilo|gram)"
)
_UNNAMED = re.compile(r"Unnamed: \d+")


@dataclass(frozen=True)
class Header:
    names: list[str]
    labels: list[str]
    first: int
    """The header's first row, counted from 0."""
    row: int
    """The row of the names."""
    end: int
    """The first row after the names and their labels."""
    notes: tuple[str, ...]


def holds_table(rows: TextRows) -> bool:
    """Whether a sheet has rows of data, and not just notes."""
    excerpt = Excerpt(rows)
    full = excerpt.filled.sum(axis=1) >= 2
    figures = (excerpt.figure[full].sum(axis=0) >= 3) & excerpt.figure_columns(slice(None))
    return full.sum() >= 4 and bool((figures | excerpt.level_columns(slice(None))).any())


def find_header(rows: TextRows, name: str, header_row: int | None) -> Header:
    """`rows` are the first of the file, blank ones included."""
    excerpt = Excerpt(rows)
    used = np.flatnonzero(excerpt.filled.any(axis=1))
    if not len(used):
        raise no_rows(name)
    if header_row is None:
        figures = excerpt.figure_columns(slice(used[len(used) // 2], None))
        row = _row_of_names(excerpt, used, figures)
        if _looks_like_data(excerpt, row, figures):
            text = (
                f"Row {row + 1} of {name} ({quoted(rows[row])}) looks like data, not column "
                "names. If it is data, add a row of names above it."
            )
            choice = Choice("It holds the names", {"header_row": row + 1})
            raise AmbiguousDataError([Question(text, (choice,))])
    elif (row := header_row - 1) not in used:
        raise DataError(
            f"header_row={header_row} is not a row with names in it. Give a row of {name} from "
            f"{used[0] + 1} to {used[-1] + 1}, counting blank rows too."
        )

    def cells(row: int) -> list[str]:
        typed = ["" if _UNNAMED.fullmatch(name) else name for name in map(name_of, rows[row])]
        return typed + [""] * (excerpt.text.shape[1] - len(typed))

    names, labels, first = cells(row), [""] * excerpt.text.shape[1], row
    candidates = used[used > row][:_MOST_LABEL_ROWS].tolist()
    below = list(takewhile(partial(_describes_columns, excerpt, names), candidates))
    described = [cells(at) for at in below if not any(_QUALTRICS in c for c in cells(at))]
    if described:
        described[0] = _without_fillers(described[0], names, excerpt, below[-1])
    if described and _needs_both(names, described[0]):
        names = _joined(names, described.pop(0))
    elif row - 1 in used and _is_upper_tier(cells(row - 1), names):
        names, first = _joined(cells(row - 1), names), row - 1
    if described:
        labels = _labels(names, described[0])
    # pandas's name for a column without one stays, where no other row gave it a better one.
    names = [new or name_of(old) for new, old in zip_longest(names, rows[row])]

    notes = []
    if len(above := used[used < first]):
        notes.append(f"The text above the column names ({quoted(rows[above[0]])}) was set aside.")
    if below:
        span = f"Row {below[0] + 1} describes" if len(below) == 1 else ""
        span = span or f"Rows {below[0] + 1} to {below[-1] + 1} describe"
        notes.append(f"{span} the columns and did not count as data.")
    return Header(names, labels, first, row, max([row, *below]) + 1, tuple(notes))


def _row_of_names(excerpt: Excerpt, used: np.ndarray, figures: np.ndarray) -> int:
    """The first row that spans the table, unless one soon after has a better claim."""
    widths = excerpt.filled.sum(axis=1)
    usual = np.median(widths[used[len(used) // 2 :]])
    broad = used[widths[used] >= max(usual / 2, min(widths.max(), 2))]
    best = int(broad[0])
    for row in broad[1:][broad[1:] < _MOST_TITLE_ROWS].tolist():
        lead = excerpt.text[best][excerpt.filled[best]][0]
        is_detail = lead.endswith(":") or lead.startswith("# ")
        if excerpt.figure[row][figures].any():
            if widths[row] >= max(usual, 3) and not is_detail:
                break  # the data have begun
            continue
        is_apart = widths[row - 1] < 2 and widths[row] == widths[best] <= 3
        later = slice(row + 1, None)
        if figures.any():
            heads = (excerpt.word[row] & figures & excerpt.figure_columns(later)).any()
        else:
            heads = (is_detail or widths[row] > widths[best] + 1) and row < used[-1]
        has_claim = widths[row] > widths[best:row].max() or is_detail or is_apart
        if heads and has_claim and not excerpt.recurs(row, later).any():
            best = row
    return best


def _looks_like_data(excerpt: Excerpt, row: int, figures: np.ndarray) -> bool:
    """Columns may be named 1, 2, 3 or by year, but other numbers are somebody's answers."""
    numbers = excerpt.values[row][figures & ~np.isnan(excerpt.values[row])]
    if excerpt.word[row][figures].any() or not len(numbers):
        return False
    counts_up = len(numbers) > 1 and all(b - a == 1 for a, b in pairwise(numbers.tolist()))
    years = all(1900 <= number <= 2100 and number % 1 == 0 for number in numbers.tolist())
    return not (counts_up or years)


def _describes_columns(excerpt: Excerpt, names: list[str], row: int) -> bool:
    """Whether a row under the names holds question texts, items or units, and not answers."""
    text, later = excerpt.text[row], slice(row + 1, None)
    if set(text) <= {"", *_DASHES} or any(_QUALTRICS in cell for cell in text):
        return True
    # Under a question that spans columns, an item may be a number, or the text of a ticked box.
    is_item = _spanned(names) & excerpt.filled[row]
    like_data = excerpt.figure[row] | excerpt.recurs(row, later)
    novel = excerpt.word[row] & ~like_data
    lacks_key = _lacks_key(excerpt, row)
    markers = (novel & np.isin(text, _SURVEYMONKEY)).sum()
    if markers and (lacks_key or markers >= (like_data & ~is_item).sum()):
        return True

    over_figures = novel & excerpt.figure_columns(later)
    over_levels = novel & excerpt.level_columns(later)
    telling = text[over_figures | over_levels].tolist()
    if 2 * sum(map(may_be_no_answer, telling)) > len(telling):
        return False
    items = (over_figures | over_levels | (is_item & excerpt.word[row])).sum()
    if lacks_key and items > 2 * (like_data & ~is_item).sum():
        return True
    if _could_be_non_answers(telling, excerpt.text[later][excerpt.word[later]]):
        return False
    # A column added later, such as an index, may be filled in these rows too.
    outweighs = len(set(telling)) > 2 * like_data.sum()
    # One word over a column that has others among its numbers is just an answer.
    pure = novel & excerpt.figure[later].any(axis=0) & ~excerpt.word[later].any(axis=0)
    varied = len(set(text[over_figures])) >= 2 or len(set(text[over_levels])) >= 3
    return bool(outweighs and (pure.any() or varied))


def _spanned(names: list[str]) -> np.ndarray:
    """The columns that share a name, which is written over the first of them or over each."""
    continues = [not name or name == before for before, name in pairwise(names)]
    return np.array([False, *continues]) | np.array([*continues, False])


def _lacks_key(excerpt: Excerpt, row: int) -> bool:
    """Whether a row is blank in the first column, where each later row has a value of its own."""
    place = excerpt.filled.any(axis=0).argmax()
    rows = excerpt.filled[row + 1 :].any(axis=1)
    keys = set(excerpt.text[row + 1 :, place]) - {""}
    return not excerpt.filled[row, place] and len(keys) >= max(0.9 * rows.sum(), 2)


def _could_be_non_answers(words: list[str], said_later: np.ndarray) -> bool:
    """Labels tell columns apart. Non-answers are a few phrases that any column may repeat."""
    distinct = set(words)
    if distinct and 2 * len(distinct.intersection(said_later)) > len(distinct):
        return True
    repeats = len(distinct) <= min(len(words) - 1, _MOST_KINDS_OF_NON_ANSWER)
    is_brief = all(len(word) <= 30 and not word.endswith("?") for word in distinct)
    return repeats and is_brief and not any(map(_UNIT.search, distinct))


def _without_fillers(cells: list[str], names: list[str], excerpt: Excerpt, last: int) -> list[str]:
    """A word that stands over several unrelated columns of text, as Response does, labels none."""
    alone = ~_spanned(names) & excerpt.level_columns(slice(last + 1, None))
    counts = Counter(cell for cell, counted in zip(cells, alone, strict=True) if counted)
    return [
        "-" if counted and counts[cell] > 1 and 0 < len(cell) <= _LONGEST_UNIT else cell
        for cell, counted in zip(cells, alone, strict=True)
    ]


def _needs_both(upper: list[str], lower: list[str]) -> bool:
    """Whether the upper row leaves columns unnamed, or named alike, that the lower tells apart."""
    over = [top for top, bottom in zip(upper, lower, strict=True) if bottom]
    return "" in over[1:] or (len(set(over)) < len(over) and len(set(lower) - {""}) > 1)


def _is_upper_tier(upper: list[str], names: list[str]) -> bool:
    """Whether the row above names groups of columns, without which the names are not enough."""
    named = [name for name in names if name]
    fills_gap = any(top and not name for top, name in zip(upper, names, strict=True))
    is_vague = len(set(named)) < len(named) or any(name in _SURVEYMONKEY for name in named)
    return sum(map(bool, upper)) >= 2 and (fills_gap or is_vague)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A question is written over the first of its items only."""
    names, stem = [], ""
    for top, bottom in zip(upper, lower, strict=True):
        stem = top or stem
        item = "" if bottom in (*_SURVEYMONKEY, *_DASHES) else bottom
        names.append(" - ".join(dict.fromkeys(filter(None, (stem, item)))) if bottom else top)
    return names


def _labels(names: list[str], cells: list[str]) -> list[str]:
    cells = ["" if cell in (*_SURVEYMONKEY, *_DASHES) else cell for cell in cells]
    counts = Counter(filter(None, cells))
    questions = [cell for cell in counts if len(cell) > _LONGEST_UNIT]
    if questions and 2 * len(counts) > counts.total():
        return cells
    # A unit, or a question that is asked many times, does not say which column it is.
    labels = []
    for name, cell in zip(names, cells, strict=True):
        stands_alone = not cell or (len(questions) >= 3 and counts[cell] == 1)
        unit = re.sub(r"^[(\[](.*)[)\]]$", r"\1", cell)
        labels.append(cell if stands_alone else f"{name} ({unit})")
    return labels
