"""Numbers as people write them: 1,234.5 and 1.234,5, 12%, $5, (5), 5- and 0:04:31.

Most numerals can be read in only one way, so 14.08 is never 1408, whatever surrounds it. Only the
likes of 1.234 and 1,234 depend on the decimal mark.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.data.sources.spelling import GAPS, NEVER_ANSWERS, change_non_ascii, matches, spell

_TO_ASCII = str.maketrans(
    "０１２３４５６７８９．，％＋－−–‒\xa0\u2009\u202f’", "0123456789.,%+----   '"
)
_CURRENCY = r"(?:US|AU|NZ|HK|CA|[ACRS])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|PLN|kr\.?|zł|Kč"
_UNIT = rf" *(?P<unit>%|{_CURRENCY}) *"
_ONE_UNIT = rf"^[-+( ]*{_UNIT}[-+( ]*[\d.,' ]*\)?-?$|^[-+(]?[\d.,' ]+\)?{_UNIT}\)?$"
_EXPONENT = r"(?:[eE][-+]?\d{1,3})?"
_WITH_POINT = (
    r"^[-+]?(?:(?i:inf|infinity)|(?:(?:\d+|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})"
    rf"(?:\.\d*)?|\.\d+){_EXPONENT})$"
)
_WITH_COMMA = (
    rf"^[-+]?(?:(?:\d+(?:,\d+)?|,\d+){_EXPONENT}|[1-9]\d{{0,2}}(?:[.' ]\d{{3}})+(?:,\d+)?)$"
)
DURATION = r"^(?:(-?\d{1,6}) days?,? )?([-+]?)(\d{1,7}):([0-5]\d):([0-5]\d)(?:[.,](\d{1,9}))?$"
"""All three parts are needed, because 4:31 may be hours and minutes, or minutes and seconds."""

_DURATION = re.compile(DURATION, re.ASCII)


@dataclass(frozen=True)
class Numerals:
    """Texts stripped to sign and digits, and the decimal marks under which each is a number."""

    bare: pa.Array
    units: np.ndarray
    with_point: np.ndarray
    with_comma: np.ndarray

    @classmethod
    def of(cls, texts: pa.Array) -> Self:
        bare = change_non_ascii(texts, lambda text: text.translate(_TO_ASCII))
        units = np.full(len(texts), "", dtype=object)
        if matches(bare, r"[^-\d.,]").any():
            has_unit = matches(bare, _ONE_UNIT.replace("?P<unit>", "?:"))
            dressed = bare.filter(has_unit)
            units[has_unit] = pc.extract_regex(dressed, _UNIT).field("unit").to_pylist()
            stripped = pc.replace_substring_regex(dressed, _UNIT, "")
            stripped = pc.replace_substring_regex(stripped, "^-$", "0")  # accountants write $ -
            bare = pc.replace_with_mask(bare, pa.array(has_unit), stripped)
            bare = pc.replace_substring_regex(bare, r"^'(.*)$|^=\"(.*)\"$", r"\1\2")
            if (is_duration := matches(bare, DURATION)).any():
                units[is_duration] = "seconds"
                seconds = map(_in_seconds, bare.filter(is_duration).to_pylist())
                bare = pc.replace_with_mask(bare, is_duration, pa.array(seconds, bare.type))
        bare = pc.replace_substring_regex(bare, r"^\((.*)\)$|^(.*\d)-$|^- (.*)$", r"-\1\2\3")
        return cls(bare, units, matches(bare, _WITH_POINT), matches(bare, _WITH_COMMA))

    @property
    def valid(self) -> np.ndarray:
        return self.with_point | self.with_comma

    def values(self, decimal: str = ".") -> np.ndarray:
        """The nearest floats, NaN for what is no number. `decimal` settles the likes of 1.234."""
        by_comma = self.with_comma & (~self.with_point | (decimal == ","))
        values = np.full(len(self.bare), np.nan)
        for chosen, grouping in ((self.valid & ~by_comma, "[,' ]"), (by_comma, "[.' ]")):
            digits = pc.replace_substring_regex(self.bare.filter(chosen), grouping, "")
            digits = pc.replace_substring(digits, ",", ".")
            # Dividing by 100 would round twice, and 8.2% would differ from a cell that holds 0.082.
            shift = pa.array(np.where(self.units[chosen] == "%", "e-2", "")).cast(digits.type)
            digits = pc.binary_join_element_wise(digits, shift, pa.scalar("", digits.type))
            values[chosen] = pc.cast(digits, pa.float64()).to_numpy(False)
        return values


def plain_numbers(texts: pa.Array | pa.ChunkedArray, decimal: str) -> np.ndarray | None:
    """The quick way, for a column of nothing but digits, signs and this decimal mark."""
    if decimal == ",":
        texts = pc.replace_substring(pc.replace_substring(texts, ".", "!"), ",", ".")
    try:
        pc.cast(texts[:100], pa.float64())  # a cast that fails still visits every cell
        return np.asarray(pc.cast(texts, pa.float64()))
    except pa.ArrowInvalid:
        return None


def _in_seconds(text: str) -> str:
    """A duration as a numeral without a decimal mark, which every convention reads alike."""
    found = _DURATION.match(text)
    assert found is not None
    days, sign, hours, minutes, seconds, fraction = found.groups("")
    whole = 3_600 * int(hours) + 60 * int(minutes) + int(seconds)
    nanoseconds = int(f"{sign}{whole}{fraction:0<9}") + int(days or 0) * 86_400 * 10**9
    return f"{nanoseconds}e-9"


def are_durations(cells: Iterable[object]) -> bool:
    """Whether a column's first cells show it to hold durations. The first other figure ends it."""
    durations = words = 0
    for cell in cells:
        text = (spell(cell) or "").strip()
        if _DURATION.match(text):
            durations += 1
        elif text not in NEVER_ANSWERS and text.lower() not in GAPS:
            words += 1
            if words > durations + 3 or re.search("[1-9]", text):
                return False
    return durations > words
