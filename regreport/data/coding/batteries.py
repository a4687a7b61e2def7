"""Scales in words that are not known.

Words are placed by the people who chose them: where their answers to the other columns put each
word, and which evenly spaced scoring fits those positions best.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from regreport.data import vocabulary
from regreport.data.coding.answers import Answers
from regreport.data.coding.cells import Answer
from regreport.data.coding.customary_codes import inner_codes
from regreport.data.coding.entry import AS_CODED, Doubt, Entry, Reading, Scoring, labelled_scale
from regreport.data.coding.non_answers import may_be_categories
from regreport.data.coding.positions import Positions, estimate_positions, goes_with
from regreport.data.coding.ratings import could_be_rating
from regreport.data.coding.scales import MOST_POINTS, carried_numbers
from regreport.data.coding.trends import ScoredSample, filled, standardised
from regreport.data.phrases import listed
from regreport.errors import DataError
from regreport.spec import Spec

_DECISIVE = 12.0
"""The margin in chi-square by which one scoring rules out another."""
_MOST_CHOICES = 4
_SERIAL_NAME = re.compile(r"(.*[\W_])?(\w|[^\W\d]{0,3}\d+)")


class _Candidate(NamedTuple):
    """An evenly spaced scoring of the words. One without a score is no answer."""

    misfit: float
    scores: dict[str, float]


def find_batteries(entries: Sequence[Entry], sample: ScoredSample, spec: Spec) -> None:
    """Give new entries, as scales, to the columns that share words with an order in them."""
    answers = {
        entry.name: entry.answers.on_a_scale()
        for entry in entries
        if entry.scoring is None and entry.evidence != "user" and _could_be_scale(entry.answers)
    }
    # The response comes last, so that the batteries can show its order.
    groups = sorted(_sharing_words(answers), key=lambda names: names == [spec.response])
    for names in groups:
        battery = [Entry(answers[name], None) for name in names]
        _read_battery(battery, sample, spec)
        sample.entries |= {item.name: item for item in battery if item.scoring or item.doubts}
    response = sample.entries[spec.response]
    if response.scoring is None:
        _read_unordered_response(response)


def _could_be_scale(answers: Answers) -> bool:
    values = answers.counts
    if answers.many or answers.profile.many_texts or not 3 <= len(values) <= MOST_POINTS + 3:
        return False
    # Letters and serial names, such as "B" and "Store 12", are categories in any language.
    words = [answers.labels[value] for value in values if value in answers.labels]
    serial = all(_SERIAL_NAME.fullmatch(word) and word.isascii() for word in words)
    return len(words) >= len(values) - 2 and not serial


def _words(answers: Answers) -> dict[str, Answer]:
    return {label.casefold(): value for value, label in answers.labels.items()}


def _sharing_words(columns: Mapping[str, Answers]) -> list[list[str]]:
    """Columns in groups with much the same words. A rare answer may be absent from some."""
    groups: list[tuple[set[str], list[str]]] = []
    for name in sorted(columns, key=lambda name: -len(columns[name].labels)):
        own = set(_words(columns[name]))
        for words, names in groups:
            if len(own & words) >= max(3, len(own) - 1, len(words) / 2):
                words |= own
                names.append(name)
                break
        else:
            groups.append((own, [name]))
    return [sorted(names, key=list(columns).index) for _, names in groups]


def _codes(answers: Answers) -> dict[Answer, float]:
    """The numbers that the file gives to the words: codes, numbering or a declared order."""
    if answers.texts and (carried := carried_numbers(answers)):
        return {value: code for value, (code, _) in carried.items()}
    if answers.texts:
        order = answers.declared_order if answers.profile.ordered else []
        return {value: float(place) for place, value in enumerate(order, 1)}
    return {code: code for code in answers.code_labels}


def _read_battery(battery: Sequence[Entry], sample: ScoredSample, spec: Spec) -> None:
    """Score the items by the file's codes or by an estimated order, or leave them as categories."""
    first = max((entry.answers for entry in battery), key=lambda answers: len(answers.labels))
    has_response = any(entry.name == spec.response for entry in battery)
    needs_scores = any(not may_be_categories(entry.name, spec) for entry in battery)
    codes = {first.label(value).casefold(): code for value, code in _codes(first).items()}
    inner = inner_codes(codes.values())
    points = {word: code for word, code in codes.items() if code in inner}
    if not needs_scores and any(map(vocabulary.is_band, first.labels.values())):
        return
    lone = len(battery) == 1 and not needs_scores
    if lone and not _joins_ratings(battery[0], points, sample):
        return

    estimates = estimate_positions(battery, sample)
    positions = estimates[0]
    if len(positions.means) < 3:
        return
    declared = first.profile.ordered or first.column.measure == "ordinal"
    may_be_scale = len(points) >= 3 and (positions.order == "clear" or declared)
    if may_be_scale and _codes_fit(points, estimates, lone):
        for entry in battery:
            _take_codes(entry)
        return

    candidates = _best_candidates(estimates)
    if positions.order == "clear":  # codes that are not in the order are those of categories
        likely = has_response or not (points or (lone and candidates[0].misfit > _DECISIVE))
    else:
        long = len(battery) > 2 and len(positions.means) > 3
        likely = positions.order == "unclear" and long and not points
    if likely or (needs_scores and not has_response):
        for entry in battery:
            _doubt_order(entry, [each.scores for each in candidates], positions, spec)


def _codes_fit(points: Mapping[str, float], estimates: Sequence[Positions], lone: bool) -> bool:
    """Whether the file's codes agree with the positions or, in a battery, fit as well as any."""
    # A non-answer at an end of the codes is for `non_answers` to find, so it does not count.
    ends = {max(points.values()), *([0.0] if len(points) > 4 else [])}
    shorter = [{word: code for word, code in points.items() if code != end} for end in ends]
    if max(each.agreement(own) for each in estimates for own in (points, *shorter)) > 0.95:
        return True
    misfit = min(estimates[0].misfit(points), *(estimates[0].misfit(own) + 4 for own in shorter))
    return not lone and misfit <= _candidates(estimates[0])[0].misfit + _DECISIVE


def _best_candidates(estimates: Sequence[Positions]) -> list[_Candidate]:
    """A second estimate adds its best two, or leads if the first is far from evenly spaced."""
    if len(estimates) == 1:
        return _candidates(estimates[0])
    first, second = map(_candidates, estimates)
    if first[0].misfit > max(_DECISIVE, second[0].misfit):
        first, second = second, first
    return [*first, *second[:2]]


def _joins_ratings(entry: Entry, points: Mapping[str, float], sample: ScoredSample) -> bool:
    """Whether a lone column has as many answers as the ratings beside it, and goes with them."""
    size = len(points or entry.answers.counts)
    sizes = (size,) if points else (size, size - 1)  # one of bare words may be no answer
    ratings = (other for other in sample.neighbours(entry.name) if could_be_rating(other.points))
    peers = [other for other in ratings if len(other.points) in sizes]
    if size < 4 or len(peers) < 3:
        return False
    ranks = filled((sample.levels(other).ranks() for other in peers), sample.rows)
    return goes_with(entry, standardised(ranks.sum(axis=0)), sample)


def _take_codes(entry: Entry) -> None:
    answers, codes = entry.answers, _codes(entry.answers)
    labels = {code: answers.label(value) for value, code in codes.items()}
    inner = inner_codes(labels)
    scores = {value: code for value, code in codes.items() if value != code}
    entry.scoring = Scoring(labelled_scale(inner[0], inner[-1], labels), scores)


def _candidates(positions: Positions) -> list[_Candidate]:
    """The order of the positions and its near rivals, whole or less one word; the best first."""
    order = sorted(positions.means, key=positions.means.__getitem__)
    candidates = []
    shares = {word: rows / sum(positions.rows.values()) for word, rows in positions.rows.items()}
    gaps = [word for word in order[1:-1] if shares[word] < 0.2 and len(order) > 4]
    for gap in (None, *(gaps if positions.order == "clear" else ())):
        kept = [word for word in order if word != gap]
        # In chi-square: what speaks against a non-answer, and against a scale of an unusual length.
        penalty = 2 + 20 * shares[gap] if gap else 0
        penalty += 0 if len(kept) in (3, 4, 5, 7, 10, 11) else 3
        swaps = [[*kept[:i], kept[i + 1], kept[i], *kept[i + 2 :]] for i in range(len(kept) - 1)]
        for each in (kept, *swaps):
            scores = {word: float(place) for place, word in enumerate(each, 1)}
            misfit = positions.misfit(scores) + (penalty + positions.dip_penalty(each))
            candidates.append(_Candidate(misfit, scores))
    candidates.sort(key=lambda each: each.misfit)
    best = candidates[:_MOST_CHOICES]
    likely = [each for each in best if each.misfit <= best[0].misfit + _DECISIVE]
    whole = next(each for each in candidates if len(each.scores) == len(order))
    return likely if whole in likely else [*likely, whole]


def _doubt_order(
    entry: Entry, scorings: Sequence[Mapping[str, float]], positions: Positions, spec: Spec
) -> None:
    values, spelt = _words(entry.answers), positions.spelling

    def reading(scores: Mapping[str, float]) -> Reading:
        order = sorted(scores, key=scores.__getitem__)
        label = "From worst to best: " + ", ".join(f'"{spelt[word]}"' for word in order)
        if gaps := [word for word in spelt if word not in scores]:
            label += "; " + listed([f'"{spelt[word]}"' for word in gaps]) + " is missing"
        return Reading(
            label,
            missing=tuple(values[word] for word in gaps if word in values),
            scores={values[word]: scores[word] for word in order if word in values},
            kind=None if entry.answers.texts else "numeric",
            good_end="high",
        )

    backwards = {word: len(scorings[0]) + 1 - score for word, score in scorings[0].items()}
    readings = [*map(reading, [*scorings, backwards])]
    if not entry.answers.texts:
        readings.append(AS_CODED)
    if may_be_categories(entry.name, spec):
        readings.append(Reading("The answers are categories", kind="categorical"))
    finding = (
        "the answers seem to form a scale, in words that are not known. Its order is estimated "
        "from the other columns; recode can give another."
    )
    entry.doubt(Doubt(tuple(readings), finding, must_ask=True))


def _read_unordered_response(entry: Entry) -> None:
    answers = entry.answers
    if answers.texts:
        raise DataError(
            f"The response {entry.name!r} holds text, such as {answers.shown(entry.unscored[0])}, "
            "that is not a scale or a pair of answers. A linear regression needs numbers: give "
            "each answer one with recode, or choose another response."
        )
    codes = listed([answers.shown(code) for code in sorted(answers.numbers)])
    finding = (
        f"the codes are {codes}, and nothing shows that they are a scale. If they have no order, "
        "choose another response; recode can give them other numbers."
    )
    entry.answers, entry.scoring = answers.on_a_scale(), Scoring()
    if answers.code_labels:
        _take_codes(entry)
    entry.doubt(Doubt((Reading("The codes are scores", kind="numeric"),), finding, must_ask=True))
