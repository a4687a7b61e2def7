"""What a column's own labels and spellings say: numbers, a scale, or categories.

This is the one place where labels are read for their meaning. What they leave open is settled
from the other columns, in `batteries` and `non_answers`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from regreport.data import vocabulary
from regreport.data.coding.answers import Answers
from regreport.data.coding.cells import Answer, parse, plain, to_answer
from regreport.data.coding.customary_codes import inner_codes, is_customary_code
from regreport.data.coding.entry import (
    AS_CODED,
    Doubt,
    Entry,
    Reading,
    Scoring,
    labelled_scale,
    scored,
)
from regreport.data.ordering import natural_order
from regreport.data.phrases import listed
from regreport.data.terms import Scale
from regreport.errors import DataError
from regreport.spec import Spec

MOST_POINTS = 11
_MOST_FOREIGN = 3
"""How many answers may be foreign to a scale that is recognised all the same."""
_MOST_STRAY_TEXTS = 20
_RARELY_CHOSEN = 5

Wordings = Sequence[frozenset[str]]
"""The answers of each text column that is on a known scale, the longest sets first."""


def known_wordings(columns: Iterable[Answers]) -> Wordings:
    few = (own.on_a_scale() for own in columns if 2 < len(own.texts) <= MOST_POINTS + _MOST_FOREIGN)
    sets = dict.fromkeys(frozenset(map(answers.label, answers.texts)) for answers in few)
    return sorted(filter(vocabulary.known_scale, sets), key=len, reverse=True)


def read_labels(given: Answers, spec: Spec, wordings: Wordings = ()) -> Entry:
    name = given.name
    if name in spec.categorical:
        return Entry(given, None, "user")
    answers = given if spec.missing_codes.get(name) == () else given.on_a_scale()
    declared = name in spec.numeric or answers.scored
    entry = Entry(answers, None, "user" if declared else "file" if answers.code_labels else "data")
    recode = spec.recode.get(name)
    renamed = isinstance(recode, dict) and answers.texts.keys() & map(to_answer, recode.values())
    if renamed and not (declared or vocabulary.known_scale(map(answers.label, answers.counts))):
        return Entry(given, None, "user")
    if answers.texts:
        _read_texts(entry, declared, spec, wordings)
    elif declared or name == spec.response or not answers.profile.categories:
        _read_codes(entry, {}, answers.code_labels, declared)
    if name == spec.response and not isinstance(recode, str):
        entry = entry if entry.scoring else Entry(given, None)
        _read_either_or(entry)
    return entry if entry.scoring else Entry(given, None, entry.evidence)


def _read_codes(
    entry: Entry, codes: Mapping[Answer, float], labels: Mapping[float, str], declared: bool
) -> None:
    """Numbers, with or without labels. `codes` are the numbers that texts carry."""
    answers = entry.answers
    entry.scoring = Scoring(None, codes)
    occurring = entry.points.keys()
    if answers.many or answers.column.duration:
        return
    if occurring == {0, 1} and labels.keys() <= {0, 1}:
        entry.set_scale(labelled_scale(0.0, 1.0, labels))
        return
    if not labels:
        return
    unlabelled = occurring - labels.keys()
    points = {code: labels[code] for code in inner_codes([*labels, *unlabelled]) if code in labels}
    if vocabulary.known_scale(labels.values()):
        points = dict(labels)
    if len(points) < 2:
        entry.scoring = entry.scoring if unlabelled or declared else None
    elif places := _places(points):
        _follow_places(entry, places, labels, declared)
    elif declared or _partly_labelled(points, unlabelled, entry.points):
        entry.set_scale(_scale_between(points, unlabelled))
    else:
        entry.scoring = None


def _places(labels: Mapping[float, str]) -> dict[float, float]:
    """Where the labels put their codes on a known or numeric scale; empty if they form none."""
    bare = {code: n for code, words in labels.items() if isinstance(n := parse(words), float)}
    if bare and len(bare) >= len(labels) - 3:
        return {}
    codes = list(labels)
    # The scale may be followed or preceded by a non-answer in words that are not known.
    for points in (codes, codes[:-1], codes[1:], codes[:-2]):
        scale = vocabulary.known_scale(labels[code] for code in points)
        if scale and (points == codes or (len(points) >= 4 and len(points) == len(scale))):
            return {code: scale[vocabulary.phrase(labels[code])] for code in points}
    return {}


def _follow_places(
    entry: Entry, places: Mapping[float, float], labels: Mapping[float, str], declared: bool
) -> None:
    """Take the codes of a known scale, unless they are out of its order or unevenly spaced."""
    own = list(places)
    rising = sum(places[after] > places[before] for before, after in combinations(own, 2))
    ascending = 2 * rising >= len(own) * (len(own) - 1) / 2
    in_order = sorted(own, key=places.__getitem__, reverse=not ascending)
    good_end = labelled_scale(in_order[0], in_order[-1], labels).good_end
    entry.set_scale(replace(labelled_scale(own[0], own[-1], labels), good_end=good_end))
    steps = [after - before for before, after in pairwise(own)]
    by_place = [abs(places[after] - places[before]) for before, after in pairwise(own)]
    anchors_only = any(own[0] < code < own[-1] for code in entry.points.keys() - labels.keys())
    well_spaced = anchors_only or steps == steps[::-1] or steps == by_place
    if not declared and not (in_order == own and well_spaced):
        _doubt_codes(entry, in_order, labels)


def _doubt_codes(entry: Entry, in_order: Sequence[float], labels: Mapping[float, str]) -> None:
    """Offer evenly spaced scores in the labels' order."""
    own = sorted(in_order)
    steps = {after - before for before, after in pairwise(own)}
    even = own if len(steps) == 1 else [float(rank) for rank in range(1, len(own) + 1)]
    by_code = dict(zip(in_order, even, strict=True))
    scores = {value: by_code[code] for code in own for value in entry.values_at(code)}
    implied = listed([f"{plain(by_code[code])} = {labels[code]}" for code in in_order], MOST_POINTS)
    coded = listed([f"{plain(code)} = {labels[code]}" for code in own], MOST_POINTS)
    follow = Reading(f"Score them as {implied}", scores=scores)
    entry.doubt(Doubt((follow, AS_CODED), f"the codes are out of step with their labels: {coded}."))


def _partly_labelled(
    labels: Mapping[float, str], unlabelled: set[float], rows: Mapping[float, int]
) -> bool:
    """Categories have a label each. A scale may have them only at its ends or its anchors."""
    low, *_, high = labels
    numerals = sum(isinstance(parse(words), float) for words in labels.values())
    return (
        2 * sum(low < code < high for code in unlabelled) >= len(labels)
        or 2 * sum(rows[code] for code in unlabelled) > sum(rows.values())
        or numerals >= max(1, len(labels) - 3)
        or (len(labels) >= 5 and vocabulary.good_end(labels[low], labels[high]) is not None)
    )


def _scale_between(labels: Mapping[float, str], unlabelled: set[float]) -> Scale | None:
    """The scale whose ends are labelled. None for an amount that has a few labels."""
    codes = list(labels)
    low, high = codes[0], codes[-1]
    steps = [after - before for before, after in pairwise(codes)]
    numerals = {code for code, words in labels.items() if isinstance(parse(words), float)}
    between = [code for code in unlabelled | numerals if low < code < high]
    if between and (steps != steps[::-1] or numerals):
        # A labelled code beyond the labelled ends, as 6 is in 1, 2, 3, 4, 5, 6, is no point.
        low = max(code for code in codes if code < min(between))
        high = min(code for code in codes if code > max(between))
    outside = [c for c in unlabelled if not low <= c <= high and not is_customary_code(c)]
    if (high - low >= MOST_POINTS and (low, high) != (0, 100)) or len(outside) > _MOST_FOREIGN:
        return None
    return labelled_scale(low, high, labels)


def carried_numbers(answers: Answers) -> dict[Answer, tuple[float, str]]:
    """The number and the words of texts such as "5 - Excellent" and "(3)", if most have one."""
    split = {text: vocabulary.split_number(answers.label(text)) for text in answers.texts}
    carried: dict[Answer, tuple[float, str]] = {
        text: (code, words) for text, (code, words) in split.items() if code is not None
    }
    codes = [code for code, _ in carried.values()]
    words = [words.casefold() for _, words in carried.values() if words]
    is_serial = len(words) > 1 and len(set(words)) == 1  # Store 1, Store 2
    if not carried or is_serial or len(set(codes)) < len(codes):
        return {}
    numbers = {*codes, *answers.numbers}
    points = [code for code in inner_codes(numbers) if code.is_integer()]
    few_unnumbered = len(split) - len(carried) <= min(_MOST_FOREIGN, len(points) - 2)
    is_scale = len(numbers) - _MOST_FOREIGN <= len(points) <= MOST_POINTS + 1
    # Among amounts, "5 million" is not the point 5.
    clashes = any(code in answers.numbers and code in points[1:-1] for code in codes)
    among_amounts = answers.numbers and max(map(abs, points), default=0) > MOST_POINTS
    return carried if few_unnumbered and is_scale and not (clashes or among_amounts) else {}


def _read_texts(entry: Entry, declared: bool, spec: Spec, wordings: Wordings) -> None:
    """A column with some text. Text that is left without a score is for `strays` to place."""
    answers = entry.answers
    few = len(answers.texts) <= MOST_POINTS + _MOST_FOREIGN
    if few and not answers.many and not answers.profile.many_texts:
        if carried := carried_numbers(answers):
            codes = {text: code for text, (code, _) in carried.items()}
            labels = dict(sorted((code, words) for code, words in carried.values() if words))
            _read_codes(entry, codes, labels, declared)
            if not entry.doubts:
                return
            # Numbers that are out of step with known words are only the tool's own ids.
            entry.doubts, entry.undoubted, entry.evidence = [], None, "data"
        if _read_known_words(entry, spec, wordings):
            return
    if declared and not answers.numbers and (order := answers.declared_order):
        entry.scoring = scored(answers, {v: float(n) for n, v in enumerate(order, 1)}, None)
    elif declared or (answers.mostly_numbers and not answers.profile.categories):
        if len(answers.texts) > _MOST_STRAY_TEXTS or not answers.numbers:
            raise DataError(
                f"{answers.name!r} should hold numbers, but has text such as "
                f"{answers.shown(entry.unscored[0])}. Correct the data, give the text numbers "
                "with recode, or leave the column out."
            )
        entry.scoring = Scoring()


def _read_known_words(entry: Entry, spec: Spec, wordings: Wordings) -> bool:
    """Score text on a known scale from its least favourable end, even if a few answers are not."""
    answers = entry.answers
    texts = sorted(answers.texts, key=lambda text: (answers.texts[text], text))
    most_foreign = max(min(_MOST_FOREIGN, len(texts) - 3), 0)
    if len(answers.numbers) > most_foreign:
        return False
    all_are_answers = spec.missing_codes.get(answers.name) == ()
    for size in range(1 if all_are_answers else most_foreign + 1):
        for foreign in combinations(texts, size):
            points = [text for text in texts if text not in foreign]
            scale = vocabulary.known_scale(map(answers.label, points))
            if scale and (not foreign or len(points) > size + 1):
                rows = {vocabulary.phrase(answers.label(t)): answers.texts[t] for t in points}
                scale = _battery_scale(rows, wordings) or scale
                entry.scoring = _scored_by(scale, points, answers)
                if not foreign and answers.name not in spec.missing_codes:
                    _doubt_the_middle(entry, scale)
                return True
    return False


def _battery_scale(rows: Mapping[str, int], wordings: Wordings) -> Mapping[str, int] | None:
    """A longer scale that other columns have, if this one may just lack its rarer points."""
    for words in wordings:
        scale = vocabulary.known_scale(words)
        if scale and rows.keys() <= scale.keys():
            own = sorted(rows, key=scale.__getitem__)
            if all(
                scale[above] - scale[below] == 1 or min(rows[below], rows[above]) <= _RARELY_CHOSEN
                for below, above in pairwise(own)
            ):
                return scale if len(rows) > 2 or len(scale) > 3 else None
    return None


def _scored_by(scale: Mapping[str, int], texts: list[str], answers: Answers) -> Scoring:
    """A point that nobody chose keeps its place. Yes and no are 1 and 0."""
    shift = 1 if len(scale) == 2 else 0
    scores: dict[Answer, float] = {point: float(place - shift) for point, place in scale.items()}
    labels = {score: str(point).capitalize() for point, score in scores.items()}
    for text in texts:
        scores[text] = scores[vocabulary.phrase(answers.label(text))]
        labels[scores[text]] = answers.label(text)
    return Scoring(labelled_scale(min(labels), max(labels), labels), scores, closed=True)


def _doubt_the_middle(entry: Entry, scale: Mapping[str, int]) -> None:
    """In text, nothing shows whether "Not sure" stood in the middle of the scale or beside it."""
    answers = entry.answers
    words = [answers.label(text) for text in answers.texts]
    for gap, rows in answers.set_aside.items():
        label = answers.words.get(gap, "")
        hesitant = gap in answers.inferred and vocabulary.label_kind(label) == "hesitant"
        if hesitant and len(scale) in (4, 6) and (wider := vocabulary.known_scale([*words, label])):
            scores: dict[Answer, float] = {
                answer: wider[vocabulary.phrase(answers.words.get(answer, str(answer)))]
                for answer in (*answers.texts, gap)
            }
            readings = (
                Reading(f"{answers.shown(gap)} is missing", missing=(gap,)),
                Reading(f"{answers.shown(gap)} is the middle", scores=scores),
            )
            finding = "which may be the middle of the scale or no answer."
            entry.doubt(Doubt(readings, finding, {gap: rows}))
            return


def _read_either_or(entry: Entry) -> None:
    """A response with two worded answers becomes 0 and 1."""
    answers, scoring = entry.answers, entry.scoring
    values = list(answers.counts)
    either_or = scoring is None or scoring.closed or (entry.scale and entry.scale.binary)
    worded = all(value in answers.labels for value in values) and not answers.many
    if len(values) != 2 or set(values) == {0, 1} or not (either_or and worded):
        return
    labels = {value: answers.label(value) for value in values}
    order = answers.declared_order or (natural_order(labels) if answers.texts else sorted(values))
    order = [value for value in order if value in labels]
    if scale := vocabulary.known_scale(labels.values()):
        order.sort(key=lambda value: scale[vocabulary.phrase(labels[value])])
    scores = {order[0]: 0.0, order[1]: 1.0}
    entry.scoring = replace(scored(answers, scores, "high" if scale else None), closed=True)
