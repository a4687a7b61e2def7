"""Scales in words that are not known.

Words are placed by the people who chose them: where their answers to the other columns put each
word, and which evenly spaced scoring fits those positions best.
"""

import re
from collections.abc import Mapping, Sequence

from regreport.data import vocabulary
from regreport.data.coding.answers import Answers
from regreport.data.coding.cells import Answer
from regreport.data.coding.entry import Doubt, Entry, Reading, Scoring, labelled_scale
from regreport.data.coding.gaps import inner_codes
from regreport.data.coding.non_answers import may_be_categories
from regreport.data.coding.positions import Positions, estimate_positions, goes_with
from regreport.data.coding.ratings import could_be_rating
from regreport.data.coding.scales import MOST_POINTS, carried_numbers
from regreport.data.coding.trends import Witnesses, filled, standardised
from regreport.data.phrases import listed
from regreport.errors import DataError
from regreport.spec import Spec

_DECISIVE = 12.0
"""The margin in chi-square by which one scoring rules out another."""
_MOST_CHOICES = 4
_SERIAL_NAME = re.compile(r"(.*[\W_])?(\w|[^\W\d]{0,3}\d+)")


def find_batteries(entries: Sequence[Entry], witnesses: Witnesses, spec: Spec) -> None:
    """Read as a scale the columns that share a set of words with an order in it."""
    answers = {
        entry.name: entry.answers.on_a_scale()
        for entry in entries
        if entry.scoring is None and entry.evidence != "user" and _could_be_scale(entry.answers)
    }
    by_name = {entry.name: entry for entry in entries}
    # The response comes last, so that the batteries can bear witness to its order.
    groups = sorted(_sharing_words(answers), key=lambda names: names == [spec.response])
    for names in groups:
        battery = [Entry(answers[name], None) for name in names]
        if _read_battery(battery, witnesses, spec):
            for entry in battery:
                vars(by_name[entry.name]).update(vars(entry))
    response = by_name.get(spec.response)
    if response and response.scoring is None:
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


def _read_battery(battery: Sequence[Entry], witnesses: Witnesses, spec: Spec) -> bool:
    first = max((entry.answers for entry in battery), key=lambda answers: len(answers.labels))
    has_response = any(entry.name == spec.response for entry in battery)
    asked_for = any(not may_be_categories(entry.name, spec) for entry in battery)
    codes = {first.label(value).casefold(): code for value, code in _codes(first).items()}
    inner = inner_codes(codes.values())
    points = {word: code for word, code in codes.items() if code in inner}
    bands = any(map(str.isdigit, "".join(map(vocabulary.phrase, first.labels.values()))))
    lone = len(battery) == 1 and not asked_for
    if (bands and not asked_for) or (lone and not _joins_ratings(battery[0], points, witnesses)):
        return False

    estimates = estimate_positions(battery, witnesses)
    positions = estimates[0]
    if len(positions.words) < 3:
        return False
    declared = first.profile.ordered or first.column.measure == "ordinal"
    if len(points) >= 3 and (positions.order == "clear" or declared):
        # A non-answer at the end of the codes is for `non_answers` to find, so it does not count.
        shorter = {word: code for word, code in points.items() if code != max(points.values())}
        agreement = max(each.agreement(own) for each in estimates for own in (points, shorter))
        if agreement > 0.95 or (not lone and _bears_out(positions, points, shorter)):
            for entry in battery:
                _take_codes(entry)
            return True

    ranked = [_scorings(each) for each in estimates]
    # The second estimate goes first only if the first is far from evenly spaced.
    if ranked[0][0][0] > max(_DECISIVE, ranked[-1][0][0]):
        ranked.reverse()
    readings = [scores for _, scores in [*ranked[0], *ranked[-1][: 2 * (len(ranked) > 1)]]]
    if positions.order == "clear":  # codes that are not in the order are those of categories
        likely = has_response or not (points or (lone and ranked[0][0][0] > _DECISIVE))
    else:
        long = len(battery) > 2 and len(positions.words) > 3
        likely = positions.order == "unclear" and long and not points
    if not (likely or (asked_for and not has_response)):
        return False
    for entry in battery:
        _doubt_order(entry, readings, positions, spec)
    return True


def _bears_out(
    positions: Positions, points: Mapping[str, float], shorter: Mapping[str, float]
) -> bool:
    """Whether the file's own codes fit about as well as any scoring does."""
    by_codes = min(positions.misfit(points), positions.misfit(shorter) + 4)
    return by_codes <= _scorings(positions)[0][0] + _DECISIVE


def _joins_ratings(entry: Entry, points: Mapping[str, float], witnesses: Witnesses) -> bool:
    """Whether a lone column has as many answers as the ratings beside it, and goes with them."""
    size = len(points or entry.answers.counts)
    peers = [
        other
        for other in witnesses.neighbours(entry.name)
        if could_be_rating(other.points) and 0 <= size - len(other.points) <= (not points)
    ]
    if size < 4 or len(peers) < 3:
        return False
    ranks = filled((witnesses.levels(other).ranks() for other in peers), witnesses.rows)
    return goes_with(entry, standardised(ranks.sum(axis=0)), witnesses)


def _take_codes(entry: Entry) -> None:
    answers, codes = entry.answers, _codes(entry.answers)
    labels = {code: answers.label(value) for value, code in codes.items()}
    inner = inner_codes(labels)
    scores = {value: code for value, code in codes.items() if value != code}
    entry.scoring = Scoring(labelled_scale(inner[0], inner[-1], labels), scores)


def _scorings(positions: Positions) -> list[tuple[float, dict[str, float]]]:
    """The likeliest evenly spaced scorings, with their misfits. A word with no score is a gap."""
    order = sorted(positions.words, key=positions.mean)
    candidates: list[tuple[float, dict[str, float]]] = []
    shares = {word: rows / sum(positions.rows.values()) for word, rows in positions.rows.items()}
    gaps = [word for word in order[1:-1] if shares[word] < 0.2 and len(order) > 4]
    for gap in (None, *(gaps if positions.order == "clear" else ())):
        kept = [word for word in order if word != gap]
        swaps = [[*kept[:i], kept[i + 1], kept[i], *kept[i + 2 :]] for i in range(len(kept) - 1)]
        for each in (kept, *swaps):
            scores = {word: float(place) for place, word in enumerate(each, 1)}
            unusual = len(each) not in (3, 4, 5, 7, 10, 11)
            doubt = (2 + 20 * shares[gap] if gap else 0) + 3 * unusual + positions.raggedness(each)
            candidates.append((positions.misfit(scores) + doubt, scores))
    candidates.sort(key=lambda candidate: candidate[0])
    likely = [each for each in candidates if each[0] <= candidates[0][0] + _DECISIVE][
        :_MOST_CHOICES
    ]
    whole = next(each for each in candidates if len(each[1]) == len(order))
    return likely if whole in likely else [*likely, whole]


def _doubt_order(
    entry: Entry, scorings: Sequence[Mapping[str, float]], positions: Positions, spec: Spec
) -> None:
    values, spelt = _words(entry.answers), positions.spelling
    kind = None if entry.answers.texts else "numeric"

    def reading(scores: Mapping[str, float]) -> Reading:
        order = sorted(scores, key=scores.__getitem__)
        label = "From worst to best: " + ", ".join(f'"{spelt[word]}"' for word in order)
        if gaps := [word for word in spelt if word not in scores]:
            label += "; " + listed([f'"{spelt[word]}"' for word in gaps]) + " is missing"
        return Reading(
            label,
            missing=tuple(values[word] for word in gaps if word in values),
            scores={values[word]: scores[word] for word in order if word in values},
            kind=kind,  # type: ignore[arg-type]
            good_end="high",
        )

    backwards = {word: len(scorings[0]) + 1 - score for word, score in scorings[0].items()}
    readings = [*map(reading, [*scorings, backwards])]
    if not entry.answers.texts:
        readings.append(Reading("Take the codes as they are", kind="numeric"))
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
