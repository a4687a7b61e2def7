"""The rows under a header, less those that are not data: blanks, totals and footnotes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.data.dataset import Column
from regreport.data.sources.excerpt import EXCERPT_ROWS, Excerpt, quoted
from regreport.data.sources.headers import Header
from regreport.data.sources.numerals import Numerals, are_durations, plain_numbers
from regreport.data.sources.parsing import Convention
from regreport.data.sources.spelling import is_gap, matches, tidy
from regreport.data.sources.subtotals import find_subtotals
from regreport.data.sources.tables import Description, no_rows, unique_names
from regreport.progress import track

_SUMMARY = re.compile(
    r"(?:(?:grand|overall|column|weighted|sample) )?(?:sub-?)?"
    r"(?:totals?(?:[ ,].*)?|totale|totaal|totalt|sum|summe|suma|somme|gesamt\w*|insgesamt"
    r"|итого|合计|合計"
    r"|mean|average|avg|median|mittelwert|durchschnitt|moyenne|promedio|count|base|all|overall"
    r"|min|max|minimum|maximum|sd|std|st(?:andard|d)?\.? ?dev\w*|n)"
    r"(?: (?:respondents|score|rating|sample)| ?\(.*\))?[.:]?",
    re.IGNORECASE,
)
_TOTAL = r"(?i)total|totaal|summe|gesamt|ergebnis"
"""Rows with such a word are tried as subtotals even if nothing else sets them apart."""
_FIRST_SUBTOTAL_ROWS = 20_000
_MOST_SUMMED_COLUMNS = 12
_MOST_LABEL_COLUMNS = 4
_MOST_FOOTER_ROWS = 30
_MOST_SUMMARY_ROWS = 8
_HUGE = 1e150  # squares and sums of smaller numbers cannot overflow


class Grid:
    """Reads the body once, to find where the data end and which columns are in use."""

    def __init__(
        self,
        name: str,
        header: Header,
        read: Callable[[], Iterable[pa.Table]],
        first_pass: Iterable[pa.Table] | None = None,
    ) -> None:
        """`read` yields every row under the header as text, and can be called again.

        `first_pass` stands in for its first call, and is already `without_blanks`.
        """
        self._name, self._header, self._read = name, header, read
        self._notes = list(header.notes)
        self._first = self._end = 0
        self._subtotals = np.zeros(0, int)
        rows, filled = self._scan(first_pass)
        excerpt = Excerpt(rows)
        if self._set_subtotals_aside(excerpt):
            rows, filled = self._scan()
            excerpt = Excerpt(rows)
        footer = self._cut_ends(excerpt, rows)
        if self._first >= self._end:
            raise no_rows(name)
        filled -= [sum(row[place] is not None for row in footer) for place in range(len(filled))]
        if len(rows) == self._end + len(footer):  # cells of spaces are empty too
            filled = excerpt.filled[: self._end].sum(axis=0)
        self.places = [p for p, name in enumerate(header.names) if name or filled[p]]
        first_rows = excerpt.text[self._first : min(self._end, EXCERPT_ROWS)]
        self._durations = [are_durations(cells) for cells in first_rows.T]

    def _scan(
        self, pieces: Iterable[pa.Table] | None = None
    ) -> tuple[list[Sequence[str | None]], np.ndarray]:
        """Count the rows. Return the first and the last of them, and each column's filled cells."""
        self._end = 0
        filled = np.zeros(len(self._header.names), int)
        head: list[Sequence[str | None]] = []
        tail: pa.Table | None = None
        for piece in pieces or track("Reading the file", self._rows()):
            self._end += len(piece)
            filled += [len(piece) - column.null_count for column in piece.columns]
            head += _listed(piece[: EXCERPT_ROWS - len(head)])
            tail = piece if tail is None else pa.concat_tables([tail, piece])
            tail = tail[max(len(tail) - EXCERPT_ROWS, 0) :]
        if tail is None or not self._end:
            raise no_rows(self._name)
        return head[: self._end - len(tail)] + _listed(tail), filled

    def describe(self, convention: Convention) -> Description:
        names, renamed = unique_names(self._header.names[place] for place in self.places)
        columns = {
            name: Column(name, self._header.labels[at] or None, duration=self._durations[at])
            for name, at in zip(names, self.places, strict=True)
        }
        return Description(self._name, columns, convention, (*self._notes, *renamed))

    def pieces(self, places: Sequence[int] | None = None) -> Iterator[pa.Table]:
        """The rows of data, with all the described columns or with those at these places."""
        wanted = self.places if places is None else [self.places[place] for place in places]
        for piece in self._between(self._first, self._end):
            yield piece.select(wanted)

    def data_of(self, column: np.ndarray) -> np.ndarray:
        """The rows of data in a whole column of the first pass."""
        kept = np.delete(column, self._subtotals) if len(self._subtotals) else column
        return kept[self._first : self._end]

    def _rows(self) -> Iterator[pa.Table]:
        """The rows less blanks, repeated headers and subtotals."""
        start = 0
        for piece in self._read():
            piece = without_blanks(piece, self._header)
            places, start = np.arange(start, start + len(piece)), start + len(piece)
            yield piece.filter(~np.isin(places, self._subtotals)) if len(self._subtotals) else piece

    def _between(self, first: int, end: int) -> Iterator[pa.Table]:
        start = 0
        for piece in self._rows():
            yield piece[max(first - start, 0) : max(end - start, 0)]
            start += len(piece)
            if start >= end:
                return

    def _set_subtotals_aside(self, excerpt: Excerpt) -> bool:
        """The whole of a long table is searched only if its first rows have some."""
        is_figure = excerpt.figure_columns(slice(None))
        summed = np.flatnonzero(is_figure & np.isfinite(excerpt.values).any(axis=0))
        summed = summed[:_MOST_SUMMED_COLUMNS].tolist()
        labels = np.flatnonzero(excerpt.filled.any(axis=0))[:_MOST_LABEL_COLUMNS].tolist()
        if not summed:
            return False
        for end in sorted({min(_FIRST_SUBTOTAL_ROWS, self._end), self._end}):
            numbers, texts = [], []
            for piece in self._between(0, end):
                numbers.append([_numbers(piece[at], excerpt.decimal) for at in summed])
                texts.append(piece.select(labels))
            values, table = np.hstack(numbers).T, pa.concat_tables(texts)
            columns = zip(table.columns, is_figure[labels], strict=True)
            found = find_subtotals(values, (m for each in columns for m in _marks(*each)))
            if not found.any():
                return False
        rows = np.flatnonzero(found)
        if 2 * rows[0] > self._end and self._end - rows[0] <= _MOST_SUMMARY_ROWS:
            return False  # a total at the foot, which goes with the rows under it
        first = quoted(_listed(pa.concat_tables(self._between(rows[0], rows[0] + 1)))[0])
        self._notes.append(
            f"A summary row ({first}) was set aside."
            if len(rows) == 1
            else f"{len(rows):,} rows that summarise others (such as {first}) were set aside."
        )
        self._subtotals = rows
        return True

    def _cut_ends(
        self, excerpt: Excerpt, rows: list[Sequence[str | None]]
    ) -> list[Sequence[str | None]]:
        """Move the ends of the data inward, past totals and notes; return the rows cut below."""
        last = len(rows) - 1
        while last >= max(len(rows) - _MOST_FOOTER_ROWS, 2):
            # Summaries come in runs, so the data's habits are judged from well above.
            body = slice(0, max(last - _MOST_FOOTER_ROWS, (last + 1) // 2))
            if _is_summary(excerpt, last, slice(0, last), body) or self._adds_up(excerpt, last, 0):
                self._notes.append(f"A summary row ({quoted(rows[last])}) was set aside.")
            elif _is_footnote(excerpt, last, body):
                self._notes.append(f"A note under the data ({quoted(rows[last])}) was set aside.")
            elif self._follows_summary(excerpt, last, body):
                self._notes.append(f"A summary row ({quoted(rows[last])}) was set aside.")
            else:
                break
            last -= 1
            self._end -= 1
        if last >= 3 and _is_summary(excerpt, 0, slice(1, last + 1), slice(1, last + 1)):
            self._notes.append(f"A summary row ({quoted(rows[0])}) was set aside.")
            self._first = 1
        return rows[last + 1 :]

    def _follows_summary(self, excerpt: Excerpt, last: int, body: slice) -> bool:
        """Whether it ends a run of labelled rows, such as SD and N, that has a sum or a mean."""
        is_typed = excerpt.figure_columns(body) | excerpt.level_columns(body)
        is_typed |= ~excerpt.filled[body].any(axis=0)
        for row in range(last, max(last - _MOST_SUMMARY_ROWS, body.stop - 1), -1):
            lead = excerpt.filled[row].argmax()
            is_labelled = excerpt.word[row, lead] and excerpt.word[row].sum() == 1
            if not (is_labelled and is_typed[lead]) or excerpt.recurs(row, slice(0, row))[lead]:
                break
            if row < last and self._adds_up(excerpt, row, last - row):
                return True
        return False

    def _adds_up(self, excerpt: Excerpt, row: int, rows_under: int) -> bool:
        """Whether a row, under any label or none, holds the sums or the means of the rows above."""
        places = np.flatnonzero(np.isfinite(excerpt.values[row]))
        is_labelled = _has_summary_label(excerpt, row, slice(0, row))
        has_answers = (excerpt.word[row] & excerpt.recurs(row, slice(0, row))).any()
        if row < 4 or not len(places) or has_answers:
            return False
        stated, above = excerpt.values[row, places], np.nan_to_num(excerpt.values[:row, places])
        beyond = np.abs(stated) > np.abs(above).max(axis=0)
        finer = (stated != stated.round()) & (above == above.round()).all(axis=0)
        has_gap = (excerpt.filled[:row].all(axis=0) & ~excerpt.filled[row]).any()
        if not (is_labelled or has_gap or (beyond | finer).any()):
            return False  # an ordinary last row, which is not worth another pass over the file

        sums, counts = np.zeros(len(places)), np.zeros(len(places))
        for piece in self._between(0, self._end - 1 - rows_under):
            for at, column in enumerate(piece.select(places.tolist()).columns):
                values = _numbers(column, excerpt.decimal)
                values = values[~np.isnan(values)]
                sums[at] += values.sum()
                counts[at] += len(values)
        is_amount = (above != above.round()).mean(axis=0) > 0.5
        rounding = 0.5 * (is_amount & (stated == stated.round()))
        is_new, means = (above != stated).all(axis=0), sums / np.maximum(counts, 1)
        is_sum = is_new & np.isclose(stated, sums, rtol=1e-4, atol=rounding) & (sums != 0)
        is_mean = finer & np.isclose(stated, means, rtol=0, atol=0.0501)
        varied = np.array([2 * len(set(column)) > row for column in above.T])
        is_mean |= is_amount & varied & is_new & np.isclose(stated, means, rtol=1e-6, atol=0)
        agreed = (is_sum | is_mean).sum()
        return 2 * agreed > len(places) or agreed >= 3


def without_blanks(piece: pa.Table, header: Header) -> pa.Table:
    """The rows less blanks, and less the repeated header of joined exports."""
    could_be_answers = not any(map(str.isalpha, "".join(header.names)))
    piece = _without(piece, [""] * len(header.names))
    return piece if could_be_answers else _without(piece, header.names)


def _numbers(column: pa.ChunkedArray, decimal: str) -> np.ndarray:
    texts = column.combine_chunks()
    values = plain_numbers(texts, decimal)
    if values is None:
        encoded = texts.dictionary_encode(null_encoding="encode")
        values = Numerals.of(tidy(encoded.dictionary)).values(decimal)[encoded.indices.to_numpy()]
    return np.where(np.abs(values) < _HUGE, values, np.nan)


def _marks(column: pa.ChunkedArray, is_figure: bool) -> Iterator[np.ndarray]:
    """The ways in which a column may set rows apart: a blank, or a label that is out of place."""
    encoded = column.combine_chunks().fill_null("").dictionary_encode()
    texts, places = encoded.dictionary, encoded.indices.to_numpy()
    yield matches(texts, r"^\s*$")[places]
    if is_figure:
        yield (matches(texts, r"\pL\pL") & ~is_gap(texts))[places]
    else:
        yield matches(texts, _TOTAL)[places]
        yield (np.bincount(places) == 1)[places]
        for rest in (" .*", ".* "):  # subtotals' labels share their first word, or their last
            words = pc.replace_substring_regex(texts, rest, "").dictionary_encode()
            codes = words.indices.to_numpy()
            counts = np.bincount(codes)
            for common in np.argsort(-counts, kind="stable")[:2]:
                if counts[common] > 1:
                    yield (codes == common)[places]


def _has_summary_label(excerpt: Excerpt, row: int, others: slice) -> bool:
    """Whether the row's only words are the likes of Total, and no level of their column."""
    words = excerpt.word[row]
    labels = excerpt.text[row][words]
    is_new = words.any() and not excerpt.recurs(row, others)[words].any()
    leads = excerpt.filled[row, : words.argmax()].sum() <= 1
    return bool(is_new and leads) and all(_SUMMARY.fullmatch(label) for label in labels)


def _is_summary(excerpt: Excerpt, row: int, others: slice, body: slice) -> bool:
    """Total may be a brand and Average a rating, so the rest of the row must bear the label out."""
    if not _has_summary_label(excerpt, row, others):
        return False
    if (excerpt.word[row] & excerpt.figure_columns(body))[excerpt.filled[row].argmax()]:
        return True
    if (excerpt.filled[body].all(axis=0) & ~excerpt.filled[row]).any():
        return True
    if row and _has_summary_label(excerpt, row - 1, slice(0, row - 1)):
        return True
    telling = []
    for stated, column in zip(excerpt.values[row], excerpt.values[others].T, strict=True):
        column = column[np.abs(column) < _HUGE]
        if len(column) and abs(stated) < _HUGE:
            is_central = abs(stated - column.mean()) < column.std() / 5 and stated not in column
            telling.append(is_central or abs(stated) > 1.5 * np.abs(column).max())
    return 2 * sum(telling) >= max(len(telling), 1)


def _is_footnote(excerpt: Excerpt, row: int, body: slice) -> bool:
    """A line of text, or a name and a value, where the data have something else."""
    filled = np.flatnonzero(excerpt.filled[row])
    if not len(filled) or not excerpt.word[row, filled[0]]:
        return False
    lead, width = filled[0], excerpt.filled[body].any(axis=0).sum()
    if width < 2 or len(filled) > min(2, width - 1) or excerpt.recurs(row, body)[lead]:
        return False
    text = excerpt.text[row, lead]
    out_of_place = excerpt.figure_columns(body)[lead] or not excerpt.filled[body, lead].any()
    if len(filled) == 2:
        return bool(text.endswith(":") or (out_of_place and width > 4))
    is_prose = re.search(r"[:`#]|\s.*\s.*\s|^\(.*\)$", text)
    return bool(out_of_place or is_prose or _has_summary_label(excerpt, row - 1, slice(0, row - 1)))


def _without(table: pa.Table, row: Sequence[str]) -> pa.Table:
    """The table without the rows that equal this one, spaces aside."""
    alike = np.arange(len(table))
    for column, cell in zip(table.columns, row, strict=True):
        if not len(alike):
            return table
        cells = column if len(alike) == len(table) else column.take(alike)
        same = pc.equal(pc.utf8_trim_whitespace(cells).fill_null(""), cell)
        alike = alike[same.to_numpy()]
    keep = np.ones(len(table), bool)
    keep[alike] = False
    return table.filter(keep) if len(alike) else table


def _listed(table: pa.Table) -> list[Sequence[str | None]]:
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))
