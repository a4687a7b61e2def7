"""Codes that stand for no answer, though neither a declaration nor their words say so.

Each suspect gets log odds from where it lies in its own column, from the battery that the column
belongs to, and from whether its cases follow the trend of the rest.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from regreport.data import vocabulary
from regreport.data.coding.cells import plain
from regreport.data.coding.customary_codes import is_customary_code
from regreport.data.coding.entry import AS_CATEGORIES, Doubt, Entry, Reading
from regreport.data.coding.outliers import IN_DOUBT, amounts_apart, codes_apart
from regreport.data.coding.ratings import Points, could_be_rating, thins_out
from regreport.data.coding.trends import CLEAR_Z, ScoredSample, off_trend
from regreport.data.phrases import listed
from regreport.data.terms import Scale
from regreport.spec import Spec

_SETTLED = 4.0
"""From these odds, a code that the file labels and sets apart needs no trial."""
_MOST_ON_TREND = 5.0
"""Following the trend lowers the odds by no more, as those who give no answer may be extreme."""
# The log odds of a number beyond a labelled scale.
_UNLABELLED_BEYOND, _LABELLED_APART, _LABELLED_NEXT = 3.0, 7.0, 0.5
# Of a pile among amounts, at their top or further in.
_PILE_AT_TOP, _PILE_INSIDE = -2.0, -3.5
# Of a scale's own end: as it starts, if it is a towering zero, and if other items stop short of it.
_LONE_END, _END, _LABELLED_END = -12.0, -8.0, -7.0
_LONE_ZERO, _ZERO_IN_BATTERY = -4.0, 1.0
_PAST_LOOSE_PEERS, _USUAL_PAST_PEERS, _PAST_PEERS = -5.5, -2.5, 0.5
_BATTERY = 4.0
"""Added where the other items stop short of a number, and taken off where they reach it."""
USUAL_SCALES = {(1, 4), (1, 5), (1, 7), (1, 10), (0, 10)}

Peers = Counter[tuple[float, float]]
"""How many of the neighbouring ratings have each pair of ends."""


@dataclass
class _Suspect:
    entry: Entry
    scores: tuple[float, ...]
    odds: float
    adjoins: bool = False
    """Whether it is an end of the column's run of points, with no gap before it."""
    in_battery: bool = False


def find_non_answers(entries: Sequence[Entry], sample: ScoredSample, spec: Spec) -> None:
    """Set aside each likely code, and record a doubt unless the evidence settles it."""
    numeric = [e for e in entries if e.scoring and spec.missing_codes.get(e.name) != ()]
    suspects = {entry.name: list(_set_apart(entry, sample)) for entry in numeric}
    near = (own for e in numeric if not e.answers.many for own in (e, *sample.neighbours(e.name)))
    compared = {entry.name: entry for entry in near}.values()
    rated = (entry for entry in compared if not (entry.answers.many or is_count(entry)))
    cores = {entry.name: _core(entry, suspects.get(entry.name, ())) for entry in rated}
    cores = {name: core for name, core in cores.items() if _is_rating_to_eleven(core)}
    for entry in numeric:
        scale, core = entry.scale, cores.get(entry.name)
        if core is None or (scale and not _is_in_unknown_words(entry, scale)):
            continue
        peers = Counter(
            (min(cores[other.name]), max(cores[other.name]))
            for other in sample.neighbours(entry.name)
            if other.name in cores and (not scale or other.answers.labels == entry.answers.labels)
        )
        if scale:  # the labels show the codes, even those that nobody chose
            core = {scale.low: 0, scale.high: 0, **core}
        else:
            for suspect in suspects[entry.name]:
                suspect.odds += _battery_odds(suspect.scores[0], core, peers)
        suspects[entry.name] += _ends_in_doubt(entry, core, peers, sample)
    _weigh_trends([suspect for own in suspects.values() for suspect in own], sample)
    doubtful = {entry.name: _decide(entry, suspects[entry.name], spec) for entry in numeric}
    for entry in numeric:
        if odds := doubtful[entry.name]:
            entry.doubt(_doubt(entry, _with_companions(entry, odds, doubtful.values()), spec))
        _fit_scale(entry)


def _is_rating_to_eleven(core: Points) -> bool:
    """An 11 may be the code that adjoins a scale to 10."""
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


def _set_apart(entry: Entry, sample: ScoredSample) -> Iterator[_Suspect]:
    """Numbers beyond a labelled scale's ends, or else beyond a gap."""
    answers, points, scale = entry.answers, entry.points, entry.scale
    # A label such as "90 or more" describes an amount.
    labelled = {s for s, label in entry.point_labels.items() if not vocabulary.is_band(label)}
    if scale is None:
        tails = (answers.profile.lowest, answers.profile.highest)
        lowest, highest = ({n: points[n] for n in tail if n in points} for tail in tails)
        if answers.many:
            odds = amounts_apart(lowest, highest, answers.answered)
        else:
            odds = codes_apart(points, labelled, count=is_count(entry))
        if answers.many or len(points) > 11:
            odds = dict(_piles(entry, sample)) | odds
    else:
        odds = {s: _UNLABELLED_BEYOND for s in points if not scale.low <= s <= scale.high}
        for score in labelled & odds.keys():
            adjoins = score >= 0 and scale.low - 1 <= score <= scale.high + 1
            odds[score] = _LABELLED_NEXT if adjoins else _LABELLED_APART
    for score, own in odds.items():
        if not _is_recoded(entry, score):
            yield _Suspect(entry, (score,), own, in_battery=scale is not None and score in labelled)


def _is_recoded(entry: Entry, score: float) -> bool:
    """What `recode` names is an answer."""
    answers = entry.answers
    sources = (old for value in entry.values_at(score) for old in answers.sources(value))
    return bool(answers.fixed) and any(old in answers.fixed for old in sources)


def _piles(entry: Entry, sample: ScoredSample) -> Iterator[tuple[float, float]]:
    """Customary codes that tower among the amounts around them. So may a price of 99."""
    points = entry.points
    if max(points) < 97 or not any(rows > 1 or n.is_integer() for n, rows in points.items()):
        return
    levels = sample.levels(entry)
    counts = levels.counts
    for place in np.flatnonzero((counts >= 5) & (levels.values >= 97)):
        around = np.median(counts[max(place - 5, 0) : place + 6])
        number = float(levels.values[place])
        if counts[place] > 2 * around + 3 * math.sqrt(around) and is_customary_code(number):
            yield number, _PILE_AT_TOP if place >= len(counts) - 3 else _PILE_INSIDE


def _battery_odds(score: float, core: Points, peers: Peers) -> float:
    """Other ratings end where the core does, or else reach as far as the suspect."""
    ending = sum(n for (_, high), n in peers.items() if high == max(core))
    reaching = sum(n for (low, high), n in peers.items() if low <= score <= high)
    if ending > max(reaching, 1):
        return _BATTERY
    return -_BATTERY if reaching > 1 and not ending else 0.0


def _ends_in_doubt(
    entry: Entry, core: Points, peers: Peers, sample: ScoredSample
) -> Iterator[_Suspect]:
    """The core's own ends, since a code may adjoin a scale, as 0 or 6 does one from 1 to 5."""
    points, labelled = sorted(core), bool(entry.answers.labels)
    longer = (min(points[0], 1), points[-1])
    is_usual = longer in USUAL_SCALES and points[-1] - points[0] < len(points)
    for scores in (points[:1], points[-1:], points[-2:]):
        rest = {point: rows for point, rows in core.items() if point not in scores}
        could_be_code = scores[0] == 0 or scores[0] >= 5
        if len(rest) < 3 or not could_be_code or any(_is_recoded(entry, s) for s in scores):
            continue
        shorter = (min(*rest, 1), max(rest))
        if longer[0] == 0 and len(scores) == 1 and peers[1, longer[1] - 1] > 1 and longer[1] < 9:
            shorter = (1, longer[1] - 1)  # there may be a code at each end
        has_peers = any(shorter[1] - 1 <= top <= longer[1] for _, top in peers)
        z = _z_with_other_ratings(entry, rest, sample) if has_peers else 0.0
        in_battery = labelled or z > 2
        odds = _END if has_peers or len(peers) > 1 else _LONE_END
        if labelled and len(scores) == 1:
            odds = _LABELLED_END
        is_chosen = core[scores[0]] > 0 and not thins_out(core)
        is_zero = is_chosen and scores == [0]
        if is_zero and 4 <= shorter[1] <= 7 and _zero_towers(core):
            odds = _ZERO_IN_BATTERY if has_peers else _LONE_ZERO
        elif is_chosen and peers[shorter] > 1 and shorter in USUAL_SCALES:
            rows = min(sum(rest.values()), sample.rows)
            if (labelled or z > max(CLEAR_Z, 0.15 * math.sqrt(rows))) and longer[1] != 10:
                odds = _USUAL_PAST_PEERS if is_usual else _PAST_PEERS
            elif not is_usual:
                odds = _PAST_LOOSE_PEERS
        elif not labelled and (len(rest) < 4 or (len(scores) > 1 and not in_battery)):
            continue  # too little is left to show a trend
        yield _Suspect(entry, tuple(scores), odds, adjoins=True, in_battery=in_battery or is_zero)


def _zero_towers(points: Points) -> bool:
    zeros, rival = points[0], max(points.get(1, 0), points.get(2, 0))
    return zeros > 1.5 * rival and zeros - rival > 3 * math.sqrt(zeros + rival)


def _z_with_other_ratings(entry: Entry, points: Points, sample: ScoredSample) -> float:
    """How clearly it goes with the other ratings, as a battery's item does.

    An age band or a region beside them hardly does.
    """
    levels = sample.levels(entry)
    counts, sums = levels.totals(sample.halo(entry.name))
    z, _ = levels.trend(counts, sums, levels.among(points))
    return abs(z)


def _weigh_trends(suspects: Sequence[_Suspect], sample: ScoredSample) -> None:
    """Items that end in the same suspect pool their evidence and share the verdict."""
    codes: dict[str, set[float]] = defaultdict(set)
    groups: dict[object, list[_Suspect]] = defaultdict(list)
    for suspect in suspects:
        if suspect.odds > IN_DOUBT and not suspect.adjoins:
            codes[suspect.entry.name].update(suspect.scores)
    for suspect in suspects:
        entry, scale = suspect.entry, suspect.entry.scale
        if suspect.in_battery:
            top = scale.high_label if scale else max(entry.points.keys() - codes[entry.name])
            groups[suspect.scores, top].append(suspect)
        elif suspect.adjoins or suspect.odds > IN_DOUBT or _rows([suspect]) >= 3:
            # A lone outlier is off trend too, but it is no code.
            groups[id(suspect)].append(suspect)

    covariates_of = cache(sample.covariates)
    for group in groups.values():
        by_covariate = [0.0, 0.0]
        for suspect in group:
            name, levels = suspect.entry.name, sample.levels(suspect.entry)
            for place, covariate in enumerate(covariates_of(name)):
                by_covariate[place] += off_trend(levels, covariate, suspect.scores, codes[name])
        # People who skip one item skip others, so the halo may side with a code that adjoins it.
        evidence = max(by_covariate) if max(by_covariate) > 5 else sum(by_covariate)
        odds = max(suspect.odds for suspect in group)
        for suspect in group:
            least = -_MOST_ON_TREND if suspect.adjoins or _rows(group) >= 3 else 0
            if 0 < suspect.scores[0] <= 12:  # a small number, such as 8 or 12, is often real
                least *= 2
            suspect.odds = odds + max(evidence, least)
            if odds >= 0 and not 0 <= suspect.scores[0] <= 11:  # no trend makes it a rating's point
                suspect.odds = max(suspect.odds, min(odds - 2.5, 0))


def _rows(suspects: Sequence[_Suspect]) -> int:
    return sum(each.entry.points.get(score, 3) for each in suspects for score in each.scores)


def _decide(entry: Entry, suspects: Sequence[_Suspect], spec: Spec) -> dict[float, float]:
    """Set aside the codes that are settled, and give the odds of those that remain in doubt."""
    odds: dict[float, float] = {}
    if not suspects:
        return odds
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
    labelled = (score for score in doubtful if entry.values_at(score)[0] in entry.answers.labels)
    settled = [score for score in labelled if odds[score] >= _SETTLED and score not in adjoining]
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
            new = other.keys() - odds.keys()
            more |= {score: 0.0 for score in new if not min(rest) - 1 <= score <= max(*rest, 10)}
    return dict(sorted(more.items()))


def _doubt(entry: Entry, odds: Mapping[float, float], spec: Spec) -> Doubt:
    """The rival readings: the likely codes are missing, or all are, or the far ones, or none."""
    answers, points, scale = entry.answers, entry.points, entry.scale
    likely = tuple(score for score in odds if odds[score] >= 0)
    far = tuple(score for score in odds if not -1 < score <= 10)
    rivals = dict.fromkeys([likely, tuple(odds), far or likely, ()])
    readings = [_as_missing(entry, scores, odds) for scores in rivals]
    low, high = min(points.keys() - odds), max(points.keys() - odds)
    if not (far or answers.labels):
        if min(odds) == high + 1 and not answers.many and may_be_categories(entry.name, spec):
            readings.append(AS_CATEGORIES)
        elif high == 4 and list(odds) in ([6], [7]):
            # Survey tools number the choices as they are added, so a scale's codes may skip one.
            readings.append(Reading(f"{plain(min(odds))} is the point 5", scores={min(odds): 5.0}))

    if scale and not (scale.low in odds or scale.high in odds):
        low, high = scale.low, scale.high
    finding = f"apart from the other answers, which run from {plain(low)} to {plain(high)}."
    if any(low < score < high for score in odds):
        finding = "far more often than the numbers around it."
    rows = {value: points.get(score, 0) for score in odds for value in entry.values_at(score)}
    # A labelled code that adjoins the scale may be its rare end, so it is never dropped unasked.
    adjoining = [score for score in likely if score >= 0 and low - 1 <= score <= high + 1]
    labelled_end = any(entry.values_at(score)[0] in answers.labels for score in adjoining)
    return Doubt(tuple(readings), finding, rows, must_ask=labelled_end)


def _as_missing(entry: Entry, scores: Sequence[float], doubtful: Collection[float]) -> Reading:
    """The reading on which these of the doubtful scores are missing, and the others answers."""
    values = tuple(value for score in scores or doubtful for value in entry.values_at(score))
    shown, one = listed([entry.answers.shown(value) for value in values], 8), len(values) == 1
    if not scores:
        return Reading(f"{shown} {'is an answer' if one else 'are answers'}", kind="numeric")
    label = f"{shown} {'is' if one else 'are'} missing"
    if len(scores) == len(doubtful):
        return Reading(label, missing=values)
    return Reading(f"Only {label}", missing=values, kind="numeric")


def may_be_categories(name: str, spec: Spec) -> bool:
    scaled = name in (spec.response, *spec.numeric, *spec.reverse, *spec.good_end)
    return not scaled and not isinstance(spec.recode.get(name), str)


def _fit_scale(entry: Entry) -> None:
    """A labelled scale loses an end that is no answer, and gains an answer that adjoins it."""
    if not (entry.scoring and (scale := entry.scale) and (points := entry.points)):
        return
    gaps = {entry.scoring.scores.get(gap, gap) for gap in entry.answers.inferred}
    low = min(scale.low + 1 if scale.low in gaps else scale.low, *points)
    high = max(scale.high - 1 if scale.high in gaps else scale.high, *points)
    if low < scale.low - 1 or high > scale.high + 1:  # answers far outside show that it is no scale
        entry.set_scale(None)
    elif (low, high) != (scale.low, scale.high):
        labels = entry.point_labels
        entry.set_scale(Scale(low, high, labels.get(low), labels.get(high), scale.good_end))
