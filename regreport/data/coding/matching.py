"""Refusing options that name values which the data do not have."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from regreport.data import vocabulary
from regreport.data.coding.answers import value_labels, values_of_key
from regreport.data.coding.cells import Answer, parse_range, plain, to_answer
from regreport.data.coding.profile import Profile
from regreport.data.dataset import Column
from regreport.data.phrases import listed

_MOST_LISTED = 12


class Known:
    """The values that some columns hold or have a label for."""

    def __init__(self, columns: Iterable[tuple[Column, Profile]]) -> None:
        self.spelling: dict[Answer, str] = {}
        self.labels: dict[Answer, str] = {}
        self.held: set[Answer] = set()
        self.spans: list[tuple[float, float]] = []
        """Of the columns that have too many numbers to list."""
        self.unlisted = False
        for column, profile in columns:
            self.labels |= value_labels(column)
            texts = [*profile.text_counts, *map(str, profile.categories), *self.labels.values()]
            self.spelling |= {to_answer(text): text for text in texts}
            self.held |= {*profile.extremes, *profile.watched, *map(to_answer, profile.text_counts)}
            self.unlisted |= profile.many_texts
            if profile.number_counts is None:
                self.spans.append((profile.low, profile.high))

    def has(self, answer: Answer) -> bool:
        if answer in self.held or answer in self.spelling or answer in self.labels:
            return True
        band = (answer, answer) if isinstance(answer, float) else parse_range(answer)
        if band is None:
            return self.unlisted or (answer in ("true", "false") and self.held <= {0, 1})
        numbers = [(n, n) for n in (*self.held, *self.labels) if isinstance(n, float)]
        return any(low <= band[1] and band[0] <= high for low, high in numbers + self.spans)

    def is_point(self, answer: Answer) -> bool:
        """Whether the numbers are a rating's, and this is one of its points."""
        top = max(
            (number for number in self.held if isinstance(number, float) and number <= 10),
            default=0,
        )
        points = range(11) if top >= 8 else range(1, int(top))
        return not self.spans and answer in points

    def near(self, answer: Answer, named: Collection[Answer]) -> str | None:
        """A text in the data that was probably meant, and that the option does not name too."""
        texts = [text for text in self.spelling if isinstance(text, str) and text not in named]
        found = get_close_matches(answer, texts, 1, 0.8) if isinstance(answer, str) else []
        return self.spelling[found[0]] if found else None

    def __str__(self) -> str:
        if self.spans:
            low, high = min(low for low, _ in self.spans), max(high for _, high in self.spans)
            return f"numbers from {plain(low)} to {plain(high)}"
        values = sorted(self.held, key=lambda value: (isinstance(value, str), value))
        return listed([self._shown(value) for value in values], _MOST_LISTED) or "no values"

    def _shown(self, value: Answer) -> str:
        if isinstance(value, str):
            return repr(self.spelling.get(value, value))
        label = self.labels.get(value)
        return f"{plain(value)} ({label})" if label else str(plain(value))


def mismatch(option: str, pattern: str, typed: Collection[object], known: Known) -> str | None:
    """The message, if the option names a value that must be a mistake."""
    if option == "recode":
        typed = [part for key in typed for part in values_of_key(str(key), known.spelling)]
    if (value := _unmatched(option, typed, known)) is None:
        return None
    near = known.near(to_answer(value), ())
    advice = f"Did you mean {near!r}?" if near else "Give each value on its own, or a range as 0-6."
    held = f"It holds {known}. {advice}"
    return f"{option} names {value!r} for {pattern!r}, and no row has it. {held}"


def _unmatched(option: str, typed: Collection[object], known: Known) -> object | None:
    """A spec outlives its data, so a number, a "Don't know" or a point of a scale that nobody
    chose this time is no mistake, unless `recode` names nothing that the column could hold.
    """
    answers = {to_answer(value): value for value in typed}
    absent = [answer for answer in answers if not known.has(answer)]
    if option == "recode" and len(absent) == len(answers) and not any(map(known.is_point, absent)):
        return next(iter(typed), None)
    texts = [answer for answer in known.held if isinstance(answer, str)]
    covers_all = all(text in answers or vocabulary.is_no_answer(text) for text in texts)
    recodes_all = option == "recode" and bool(texts) and covers_all
    for answer in absent:
        if isinstance(answer, float) or parse_range(answer):
            continue
        expected = recodes_all or (option != "where" and vocabulary.may_be_no_answer(answer))
        if not expected or (known.near(answer, answers) and not vocabulary.is_no_answer(answer)):
            return answers[answer]
    return None
