"""Codes that stand for no answer, though neither a declaration nor their words say so.

Each suspect gets log odds from where it lies in its own column, from the battery that the column
belongs to, and from whether its cases follow the trend of the rest.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regreport.data import vocabulary
from regreport.data.coding.cells import plain
from regreport.data.coding.entry import Doubt, Entry, Reading, Scoring
from regreport.data.coding.gaps import IN_DOUBT, amounts_apart, codes_apart, is_customary_code
from regreport.data.coding.ratings import Points, could_be_rating, thins_out
from regreport.data.coding.trends import CLEAR_Z, Witnesses, linear_z, off_trend
from regreport.data.phrases import listed
from regreport.data.terms import Scale
from regreport.spec import Spec

_SETTLED = 4.0
"""From these odds, a code that the file labels and sets apart needs no trial."""
_MOST_ON_TREND = 5.0
"""Following the trend lowers the odds by no more, as those who give no answer may be extreme."""
_END_OF_SCALE = -8.0
USUAL_SCALES = {(1, 4), (1, 5), (1, 7), (1, 10), (0, 10)}


@dataclass
class _Suspect:
    entry: Entry
    scores: tuple[float, ...]
    odds: float
    adjoins: bool = False
    """Whether it is an end of the column's run of points, with no gap before it."""
    in_battery: bool = False


def find_non_answers(entries: Sequence[Entry], witnesses: Witnesses, spec: Spec) -> None:
    """Set aside each likely code, and record a doubt unless the evidence settles it."""
    numeric = [e for e in entries if e.scoring and spec.missing_codes.get(e.name) != ()]
    suspects = {entry.name: list(_set_apart(entry, witnesses)) for entry in numeric}
    cores = {
        entry.name: _core(entry, suspects.get(entry.name, ()))
        for entry in witnesses.entries.values()
        if entry.scoring and not entry.answers.many and not is_count(entry)
    }
    cores = {name: core for name, core in cores.items() if _is_rating_or_longer(core)}
    for entry in numeric:
        scale = entry.scoring.scale if entry.scoring else None
        if entry.name not in cores or (scale and not _is_in_unknown_words(entry, scale)):
            continue
        core = cores[entry.name]
        peers = Counter(
            (min(cores[other.name]), max(cores[other.name]))
            for other in witnesses.neighbours(entry.name)
            if other.name in cores and (not scale or other.answers.labels == entry.answers.labels)
        )
        if scale:  # the labels show the codes, even those that nobody chose
            core = {scale.low: 0, scale.high: 0, **core}
        for suspect in () if scale else suspects[entry.name]:
            suspect.odds += _battery_odds(suspect.scores[0], core, peers)
        suspects[entry.name] += _ends(entry, core, peers, witnesses)
    _weigh_trends([suspect for own in suspects.values() for suspect in own], witnesses)
    doubtful = {entry.name: _decide(entry, suspects[entry.name], spec) for entry in numeric}
    for entry in numeric:
        if odds := doubtful[entry.name]:
            entry.doubt(_doubt(entry, _with_companions(entry, odds, doubtful.values()), spec))
        _fit_scale(entry)


def _is_rating_or_longer(core: Points) -> bool:
    return len(core) > 2 and could_be_rating({n: rows for n, rows in core.items() if n != 11})


def _is_in_unknown_words(entry: Entry, scale: Scale) -> bool:
    """Whether every point has a label, and the last of them may yet be "don't know"."""
    return scale.good_end is None and len(entry.answers.labels) >= len(entry.points) > 3


def is_count(entry: Entry) -> bool:
    column = entry.answers.column
    names = filter(None, (column.name, column.label))
    return column.duration or any(
        vocabulary.name_kind(name) in ("count", "period") for name in names
    )


def _core(entry: Entry, suspects: Sequence[_Suspect]) -> Points:
    doubtful = {score for each in suspects if each.odds > IN_DOUBT for score in each.scores}
    return {score: rows for score, rows in entry.points.items() if score not in doubtful}


def _set_apart(entry: Entry, witnesses: Witnesses) -> Iterator[_Suspect]:
    """Numbers beyond a labelled scale's ends, or else beyond a gap."""
    assert entry.scoring is not None
    answers, points, scale = entry.answers, entry.points, entry.scoring.scale
    # A label such as "90 or more" describes an amount.
    words = {entry.score(v): vocabulary.phrase(label) for v, label in answers.labels.items()}
    labelled = {s for s, text in words.items() if s is not None and not any(map(str.isdigit, text))}
    if scale is None:
        tails = (answers.profile.lowest, answers.profile.highest)
        lowest, highest = ({n: points[n] for n in tail if n in points} for tail in tails)
        odds = (
            amounts_apart(lowest, highest, answers.answered)
            if answers.many
            else codes_apart(points, labelled, count=is_count(entry))
        )
        if answers.many or len(points) > 11:
            odds = dict(_piles(entry, witnesses)) | odds
    else:
        beyond = {s: max(scale.low - s, s - scale.high) for s in points}
        odds = {
            score: 3.0 if score not in labelled else 7.0 if distance > 1 or score < 0 else 0.5
            for score, distance in beyond.items()
            if distance > 0
        }
    for score, own in odds.items():
        if not _is_recoded(entry, score):
            yield _Suspect(entry, (score,), own)


def _is_recoded(entry: Entry, score: float) -> bool:
    """What `recode` names is an answer."""
    answers = entry.answers
    sources = (old for value in entry.values_at(score) for old in answers.sources(value))
    return bool(answers.fixed) and any(old in answers.fixed for old in sources)


def _piles(entry: Entry, witnesses: Witnesses) -> Iterator[tuple[float, float]]:
    """Customary codes that tower among the amounts around them. So may a price of 99."""
    points = entry.points
    if max(points) < 97 or not any(rows > 1 or n.is_integer() for n, rows in points.items()):
        return
    levels = witnesses.levels(entry)
    counts = np.bincount(levels.rows)[: len(levels.values)]
    for place in np.flatnonzero((counts >= 5) & (levels.values >= 97)):
        around = np.median(counts[max(place - 5, 0) : place + 6])
        number = float(levels.values[place])
        if counts[place] > 2 * around + 3 * math.sqrt(around) and is_customary_code(number):
            yield number, -2.0 if place >= len(counts) - 3 else -3.5


def _battery_odds(score: float, core: Points, peers: Mapping[tuple[float, float], int]) -> float:
    """Other ratings end where the core does, or else reach as far as the suspect."""
    ending = sum(n for (_, high), n in peers.items() if high == max(core))
    reaching = sum(n for (low, high), n in peers.items() if low <= score <= high)
    return 4.0 if ending > max(reaching, 1) else -4.0 if reaching > 1 and not ending else 0.0


def _ends(
    entry: Entry, core: Points, peers: Mapping[tuple[float, float], int], witnesses: Witnesses
) -> Iterator[_Suspect]:
    """A code may adjoin the scale, as 0 or 6 does one from 1 to 5."""
    points, labelled = sorted(core), bool(entry.answers.labels)
    for scores in (points[:1], points[-1:], points[-2:]):
        rest = {point: rows for point, rows in core.items() if point not in scores}
        if len(rest) < 3 or 0 != scores[0] < 5 or any(_is_recoded(entry, s) for s in scores):
            continue
        ends, whole = (min(*rest, 1), max(rest)), (min(points[0], 1), points[-1])
        company = sum(n for (_, top), n in peers.items() if ends[1] - 1 <= top <= whole[1])
        halo, rows = _halo_z(entry, rest, witnesses) if company else 0.0, sum(rest.values())
        in_battery = labelled or halo > 2
        odds = _END_OF_SCALE if company or len(peers) > 1 else _END_OF_SCALE - 4
        odds = _END_OF_SCALE + 1 if labelled and len(scores) == 1 else odds
        chosen = core[scores[0]] and not thins_out(core)
        if scores == [0] and 4 <= ends[1] <= 7 and chosen and _zero_towers(core):
            odds = 1.0 if company else -4.0
        elif chosen and peers.get(ends, 0) > 1 and ends in USUAL_SCALES:
            usual = whole in USUAL_SCALES and points[-1] - points[0] < len(points)
            close = labelled or halo > max(CLEAR_Z, 0.15 * math.sqrt(min(rows, witnesses.rows)))
            if close and whole[1] != 10:
                odds = -2.5 if usual else 0.5
            elif not usual:
                odds = -5.5
        elif not labelled and (len(rest) < 4 or (len(scores) > 1 and not in_battery)):
            continue  # too little is left to show a trend
        yield _Suspect(
            entry,
            tuple(scores),
            odds,
            adjoins=True,
            in_battery=in_battery or (scores == [0] and bool(chosen)),
        )


def _zero_towers(points: Points) -> bool:
    zeros, rival = points[0], max(points.get(1, 0), points.get(2, 0))
    return zeros > 1.5 * rival and zeros - rival > 3 * math.sqrt(zeros + rival)


def _halo_z(entry: Entry, points: Points, witnesses: Witnesses) -> float:
    """The items of a battery correlate. An age band or a region beside them hardly does."""
    levels = witnesses.levels(entry)
    counts, sums = levels.totals(witnesses.halo(entry.name))
    own = np.isin(levels.values, list(points))
    z, _ = linear_z(levels.values[own], counts[own], sums[own])
    return abs(z)


def _weigh_trends(suspects: Sequence[_Suspect], witnesses: Witnesses) -> None:
    """Items that end in the same suspect pool their evidence and share the verdict."""
    codes: dict[str, set[float]] = defaultdict(set)
    groups: dict[object, list[_Suspect]] = defaultdict(list)
    for suspect in suspects:
        if suspect.odds > IN_DOUBT and not suspect.adjoins:
            codes[suspect.entry.name].update(suspect.scores)
    for suspect in suspects:
        entry = suspect.entry
        if suspect.in_battery:
            scale = entry.scoring.scale if entry.scoring else None
            top = scale.high_label if scale else max(entry.points.keys() - codes[entry.name])
            groups[suspect.scores, top].append(suspect)
        elif suspect.adjoins or suspect.odds > IN_DOUBT or _rows([suspect]) >= 3:
            # A lone outlier is off trend too, but it is no code.
            groups[id(suspect)].append(suspect)

    witnesses_of: dict[str, list] = {}
    for group in groups.values():
        by_witness = [0.0, 0.0]
        for suspect in group:
            name, levels = suspect.entry.name, witnesses.levels(suspect.entry)
            if name not in witnesses_of:
                witnesses_of[name] = witnesses.of(name)
            for place, witness in enumerate(witnesses_of[name]):
                by_witness[place] += off_trend(levels, witness, suspect.scores, codes[name])
        # People who skip one item skip others, so the halo may side with a code that adjoins it.
        evidence = max(by_witness) if max(by_witness) > 5 else sum(by_witness)
        odds = max(suspect.odds for suspect in group)
        for suspect in group:
            suspect.odds = odds + max(
                evidence, -_MOST_ON_TREND if suspect.adjoins or _rows(group) >= 3 else 0
            )
            if odds >= 0 and not 0 <= suspect.scores[0] <= 11:  # no trend makes it a rating's point
                suspect.odds = max(suspect.odds, min(odds - 2.5, 0))


def _rows(suspects: Sequence[_Suspect]) -> int:
    return sum(each.entry.points.get(score, 3) for each in suspects for score in each.scores)


def _decide(entry: Entry, suspects: Sequence[_Suspect], spec: Spec) -> dict[float, float]:
    """Set aside the codes that are settled, and give the odds of those that remain in doubt."""
    odds: dict[float, float] = {}
    for suspect in suspects:
        # Two adjoining codes count only if the pair is likelier than the outer one alone.
        pair = len(suspect.scores) > 1 and suspect.odds < max(0.0, odds.get(suspect.scores[1], 0))
        if not pair:
            odds |= {s: max(suspect.odds, odds.get(s, -math.inf)) for s in suspect.scores}
    for score in odds:  # what lies beyond a code is at least as likely to be one
        inner = [own for s, own in odds.items() if 5 < s < score or score < s <= 0]
        odds[score] = max([odds[score], *inner])
    doubtful = sorted(score for score in odds if odds[score] > IN_DOUBT)
    adjoining = {score for suspect in suspects if suspect.adjoins for score in suspect.scores}
    settled = [
        score
        for score in doubtful
        if odds[score] >= _SETTLED
        and score not in adjoining
        and entry.values_at(score)[0] in entry.answers.labels
    ]
    entry.set_aside((value for score in settled for value in entry.values_at(score)), "data")
    if entry.name in spec.numeric or entry.answers.scored or entry.points.keys() <= {*doubtful}:
        return {}
    return {score: odds[score] for score in doubtful if score not in settled}


def _with_companions(
    entry: Entry, odds: Mapping[float, float], others: Iterable[Mapping[float, float]]
) -> dict[float, float]:
    """With the codes that accompany these in other columns, so that one question serves all."""
    rest = [score for score in entry.points if score not in odds]
    more = dict(odds)
    for other in others:
        if other.keys() & odds.keys() and min(*other.values(), *odds.values()) >= 0:
            more |= {
                s: 0.0 for s in other if s not in odds and not min(rest) - 1 <= s <= max(*rest, 10)
            }
    return dict(sorted(more.items()))


def _doubt(entry: Entry, odds: Mapping[float, float], spec: Spec) -> Doubt:
    answers, points = entry.answers, entry.points

    def reading(scores: Sequence[float]) -> Reading:
        values = tuple(value for score in scores or odds for value in entry.values_at(score))
        shown, one = listed([answers.shown(value) for value in values], 8), len(values) == 1
        if not scores:
            return Reading(f"{shown} {'is an answer' if one else 'are answers'}", kind="numeric")
        label = f"{shown} {'is' if one else 'are'} missing"
        if len(scores) == len(odds):
            return Reading(label, missing=values)
        return Reading(f"Only {label}", missing=values, kind="numeric")

    likely = tuple(score for score in odds if odds[score] >= 0)
    far = tuple(score for score in odds if not -1 < score <= 10)
    sets = dict.fromkeys([likely, tuple(odds), far or likely, ()])
    readings = [reading(scores) for scores in sets]
    rest = [score for score in points if score not in odds]
    adjoining = min(odds) == max(rest) + 1 and not (far or answers.many)
    if adjoining and not answers.labels and may_be_categories(entry.name, spec):
        readings.append(Reading("The values are categories", kind="categorical"))

    elif (
        len(odds) == 1
        and not (far or answers.labels)
        and (max(rest), min(odds)) in ((4, 6), (4, 7))
    ):
        # Survey tools number the choices as they are added, so a scale's codes may skip one.
        readings.append(Reading(f"{plain(min(odds))} is the point 5", scores={min(odds): 5.0}))

    scale = entry.scoring.scale if entry.scoring else None
    low, high = min(rest), max(rest)
    if scale and not (scale.low in odds or scale.high in odds):
        low, high = scale.low, scale.high
    finding = f"apart from the other answers, which run from {plain(low)} to {plain(high)}."
    if any(low < score < high for score in odds):
        finding = "far more often than the numbers around it."
    rows = {value: points.get(score, 0) for score in odds for value in entry.values_at(score)}
    # A labelled code that adjoins the scale may be its rare end, so it is never dropped unasked.
    adjoining_codes = [score for score in likely if score >= 0 and low - 1 <= score <= high + 1]
    labelled_end = any(entry.values_at(score)[0] in answers.labels for score in adjoining_codes)
    return Doubt(tuple(readings), finding, rows, must_ask=labelled_end)


def may_be_categories(name: str, spec: Spec) -> bool:
    scaled = name in (spec.response, *spec.numeric, *spec.reverse, *spec.good_end)
    return not scaled and not isinstance(spec.recode.get(name), str)


def _fit_scale(entry: Entry) -> None:
    """A labelled scale loses an end that is no answer, and gains an answer that adjoins it."""
    scoring, answers = entry.scoring, entry.answers
    if not (scoring and scoring.scale and (points := entry.points)):
        return
    scale = scoring.scale
    gaps = {scoring.scores.get(gap, gap) for gap in answers.inferred}
    low = min(scale.low + (scale.low in gaps), *points)
    high = max(scale.high - (scale.high in gaps), *points)
    if low < scale.low - 1 or high > scale.high + 1:  # answers far outside show that it is no scale
        entry.scoring = Scoring(None, scoring.scores, scoring.closed)
    elif (low, high) != (scale.low, scale.high):
        labels = {entry.score(value): label for value, label in answers.labels.items()}
        fitted = Scale(low, high, labels.get(low), labels.get(high), scale.good_end)
        entry.scoring = replace(scoring, scale=fitted)
