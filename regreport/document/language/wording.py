"""Numbers and lists as words, and what the methods and measures are called."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from unicodedata import bidirectional

from regreport.data.phrases import joined
from regreport.document.formats import SMALLEST_P, Format, show
from regreport.spec import Measure

METHOD_NAMES: Mapping[str, str] = {
    "aic": "AIC",
    "bic": "Sawa’s BIC",
    "sbc": "Schwarz’s SBC",
    "cp": "Mallows’ Cp",
    "adj_r2": "Adjusted R²",
    "rmse": "RMSE",
    "forward": "Forward",
    "backward": "Backward",
    "stepwise": "Stepwise",
    "full": "Full model",
}
_IN_SENTENCES = {
    "adj_r2": "adjusted R²",
    "forward": "forward selection",
    "backward": "backward elimination",
    "stepwise": "stepwise selection",
    "full": "the full model",
}
MEASURE_NAMES: Mapping[Measure, str] = {
    "theil": "Theil share",
    "theil_adjusted": "Adjusted Theil share",
    "lmg": "LMG share",
}
STATISTIC_COLUMNS: Mapping[str, tuple[str, Format]] = {
    "sse": ("SSE", "number"),
    "deviance": ("Deviance", "decimal2"),
    "r2": ("R²", "decimal4"),
    "tjur": ("Tjur’s measure", "decimal4"),
    "c": ("c statistic", "decimal4"),
    "adj_r2": ("Adjusted R²", "decimal4"),
    "rmse": ("RMSE", "number"),
    "cp": ("Mallows’ Cp", "decimal2"),
    "aic": ("AIC", "decimal2"),
    "bic": ("Sawa’s BIC", "decimal2"),
    "sbc": ("Schwarz’s SBC", "decimal2"),
}
MCFADDEN = "McFadden’s R²"
NOT_PROVEN = "best found, not proven"
SEARCHES_CUT_SHORT = f"Some searches were cut short, so a criterion’s choice is the {NOT_PROVEN}."
LEFT_TO_RIGHT = "\N{LEFT-TO-RIGHT MARK}"
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def statistic_columns(present: Container[str]) -> Mapping[str, tuple[str, Format]]:
    """For a model that has these statistics. Beside a deviance, R² is McFadden's."""
    if "deviance" in present:
        return {**STATISTIC_COLUMNS, "r2": (MCFADDEN, "decimal4")}
    return STATISTIC_COLUMNS


def method_name(method: str) -> str:
    """As it stands inside a sentence."""
    return _IN_SENTENCES.get(method) or METHOD_NAMES[method]


def unless_proven(proven: bool) -> str:
    """The mark on a result whose search was cut short."""
    return "" if proven else f" ({NOT_PROVEN})"


def number(value: float) -> str:
    whole = round(value)
    return _NUMBERS[whole] if 0 <= whole < len(_NUMBERS) else f"{whole:,}"


def count(value: float, noun: str) -> str:
    """ "no terms", "one term", "12 terms"."""
    return f"{number(value)} {agree(round(value), noun, f'{noun}s')}"


def agree(items: int | Sequence[object], one: str, several: str) -> str:
    return one if (items if isinstance(items, int) else len(items)) == 1 else several


def portion(part: int, whole: int, noun: str) -> str:
    """ "the one term", "both terms", "none of the 12 terms", "three of the 12 terms"."""
    if whole == 1:
        return f"the one {noun}" if part else f"no {noun}"
    if part == whole:
        return f"both {noun}s" if whole == 2 else f"all {count(whole, noun)}"
    if whole == 2 and not part:
        return f"neither {noun}"
    return f"{number(part) if part else 'none'} of the {count(whole, noun)}"


def series(items: Iterable[str], most: int = 5, joiner: str = "and") -> str:
    """ "A", "A and B", "A, B and C", or the first few "and seven others"."""
    listed = list(items)
    if len(listed) > most:
        listed[most - 1 :] = [f"{number(len(listed) - most + 1)} others"]
    return joined(listed, joiner)


def quoted(label: str) -> str:
    # A Hebrew or Arabic label would turn round the figures and the next label that follow it.
    leftward = any(bidirectional(letter) in ("R", "AL") for letter in label)
    return f"“{label}”" + LEFT_TO_RIGHT * leftward


def plainly(name: str) -> str:
    """Without quotation marks, if a sentence would show where it starts and ends."""
    words = name.split()
    simple = re.fullmatch(r"[\w’'& -]+", name) and not {"and", "or"} & set(words)
    named = simple and 0 < len(words) <= 4 and not name.islower() and "_" not in name
    return name if named and quoted(name).endswith("”") else quoted(name)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentences(*parts: str | bool | None) -> str:
    """Those that are text, joined."""
    return " ".join(part for part in parts if isinstance(part, str) and part)


def percent(fraction: float) -> str:
    """Whole percents, which never round something to nothing or nearly all to all."""
    if 0 < fraction < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < fraction < 1 - 1e-14 else show(fraction, "percent")


def amount(value: float) -> str:
    """Two significant digits, or all the whole ones."""
    if abs(value) >= 10:
        return show(round(value))
    return f"{value:#.2g}".replace("-", "−").rstrip(".")


def unbroken(words: str) -> str:
    """Kept on one line."""
    return words.replace(" ", "\N{NO-BREAK SPACE}")


def p_value(p: float) -> str:
    return unbroken(f"p < {SMALLEST_P}" if p < SMALLEST_P else f"p = {show(p, 'p')}")
