"""Single cells: how text is tidied, how any value is spelled, and what stands for nothing."""

import datetime
import decimal
import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

NEVER_ANSWERS = ("", ".", "NaN", "nan", "NaT", "<NA>", "NULL", "\\N")
"""Empty in any column, as are a spreadsheet's errors."""

GAPS = ("na", "n/a", "n.a.", "n.a", "null", "nan", "-", "--", "---", "–", "—", "..", "?")
"""Empty among numbers, in either case. Among words they are answers: NA is North America too."""

STORED_NUMBER = r"^(-?\d+\.\d+)e0$"
"""A real number beside text is spelled 1.234e0, which no decimal convention can make 1234."""

_ERROR = r"^(?:#(?:N/[ABDV]|NV|[A-ZÄÖÜ¡¿/0_]{3,12}[!?])|Err:\d{3})$"
_PADDING = " \t\r\n\0\xa0\u2009\u200b\u202f\u3000\ufeff"


def name_of(value: object) -> str:
    """A header cell or a frame's column label as a name on one line."""
    if isinstance(value, tuple):
        return " ".join(filter(None, map(name_of, value)))
    text = re.sub(STORED_NUMBER, r"\1", spell(value) or "").strip(_PADDING)
    return re.sub(r"\s*[\r\n\t]\s*|\xa0", " ", unicodedata.normalize("NFC", text))


def spell(value: object) -> str | None:
    """Any cell of a sheet or an object column as text that reads back as the same value."""
    if isinstance(value, str):
        return value or None
    if isinstance(value, float | np.floating | decimal.Decimal):
        text = repr(float(value)).removesuffix(".0")
        return text + "e0" if "." in text and "e" not in text else text
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def tidy(texts: pa.Array) -> pa.Array:
    """The texts without padding, with accents stored one way, and null where they are empty."""
    texts = pc.utf8_trim(texts, _PADDING)
    texts = change_non_ascii(
        texts, lambda text: unicodedata.normalize("NFC", text).replace("\xa0", " ")
    )
    empty = among(texts, NEVER_ANSWERS) | matches(texts, _ERROR)
    return pc.if_else(empty, None, texts)


def change_non_ascii(texts: pa.Array, change: Callable[[str], str]) -> pa.Array:
    chosen = pc.invert(pc.string_is_ascii(texts)).fill_null(False)
    if not chosen.true_count:
        return texts
    changed = [change(text) for text in texts.filter(chosen).to_pylist()]
    return pc.replace_with_mask(texts, chosen, pa.array(changed, texts.type))


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy(False)


def among(texts: pa.Array, known: tuple[str, ...]) -> np.ndarray:
    return pc.is_in(texts, pa.array(known, texts.type)).to_numpy(False)


def is_gap(texts: pa.Array) -> np.ndarray:
    return among(pc.utf8_lower(texts), GAPS)
