"""The codebook: what each column means, decided once, with the evidence and the open doubts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from regreport.data import vocabulary
from regreport.data.coding.answers import Answers, refuse_extremes
from regreport.data.coding.batteries import find_batteries
from regreport.data.coding.categories import doubt_numbers, read_named_categories
from regreport.data.coding.entry import Doubt, Entry, Reading, is_survey, labelled_scale
from regreport.data.coding.non_answers import find_non_answers, is_count
from regreport.data.coding.nps import read_for_nps, settle_nps_scale
from regreport.data.coding.plain_items import plain_items
from regreport.data.coding.questions import Guess, guesses_about
from regreport.data.coding.ratings import find_ratings
from regreport.data.coding.roles import IDENTIFIER, PERIOD, is_serial_number
from regreport.data.coding.scales import known_wordings, read_labels
from regreport.data.coding.scan import Scan, check_values, scan_columns
from regreport.data.coding.strays import place_strays
from regreport.data.coding.trends import ScoredSample
from regreport.data.coding.weights import LOOKS_LIKE_WEIGHTS, find_weights
from regreport.data.dataset import Dataset
from regreport.data.names import named_predictors, resolve
from regreport.data.terms import Scale
from regreport.data.vocabulary.periods import is_period
from regreport.errors import Choice, Question
from regreport.spec import Spec


@dataclass(frozen=True)
class Codebook:
    dataset: Dataset
    spec: Spec
    """As `resolve` gives it."""
    scan: Scan
    entries: Mapping[str, Entry]
    """The response, and then the predictors."""
    left_out: Mapping[str, str]
    """The columns that are not predictors, and why."""
    guesses: Sequence[Guess]
    """The entries hold the likeliest reading of each. Its rivals have yet to be tried."""


def read_codebook(
    dataset: Dataset, given: Spec, whole: Codebook | None = None, *, trial: bool = False
) -> Codebook:
    """Decide what each column means, in one pass over the data.

    A segment takes its meanings from the codebook of the `whole` data, which show more. In a
    `trial` the data are a sample, which may lack a value that an option names.
    """
    spec = resolve(dataset, given)
    scan = scan_columns(dataset, spec)
    if whole is None and not trial:
        check_values(dataset, given, scan)
    left_out = dict(scan.left_out)
    for name, reason in whole.left_out.items() if whole else ():
        if name in scan.usable and reason in (LOOKS_LIKE_WEIGHTS, IDENTIFIER, PERIOD):
            left_out[name] = reason
    inherited = whole.entries if whole else {}
    wordings = known_wordings(scan.answers[name] for name in (spec.response, *scan.usable))
    entries = {}
    for name in (spec.response, *(name for name in scan.usable if name not in left_out)):
        refuse_extremes(answers := scan.answers[name])
        if known := inherited.get(name):
            answers = answers.without(known.answers.inferred)
            entries[name] = Entry(answers, known.scoring, known.evidence)
        else:
            entries[name] = read_labels(answers, spec, wordings)
            read_for_nps(entries[name], spec.recode.get(name) == "nps")

    def undecided() -> list[Entry]:
        return [entry for name, entry in entries.items() if name not in inherited]

    sample = ScoredSample(scan.sample, entries, spec.response)
    for step in (read_named_categories, find_batteries, place_strays):
        step(undecided(), sample, spec)
    plain = plain_items(undecided(), sample)
    tested = [entry for entry in undecided() if entry.name not in plain]
    find_non_answers(tested, sample, spec)
    _find_scales(undecided(), sample, spec)
    doubt_numbers(tested, sample, spec)
    for entry in undecided():
        if spec.recode.get(entry.name) == "nps":
            settle_nps_scale(entry)
        _settle_good_end(entry, spec)
    role_guesses = []
    if whole is None:
        role_guesses = _leave_out_by_role(
            scan, sample, spec, left_out, given.weights is False, stacked=bool(dataset.respondent)
        )
    guesses = guesses_about(undecided(), scan.answers, spec) + role_guesses
    return Codebook(dataset, spec, scan, entries, left_out, guesses)


def _find_scales(entries: Sequence[Entry], sample: ScoredSample, spec: Spec) -> None:
    """Give ends to the ratings whose labels do not."""
    numeric = [entry for entry in sample.numeric() if not entry.answers.many]
    counts = {entry.name for entry in numeric if is_count(entry)}
    ends = find_ratings({entry.name: entry.points for entry in numeric}, counts, spec.response)
    for entry in entries:
        if entry.name in ends and not entry.scale:
            entry.set_scale(labelled_scale(*ends[entry.name], entry.point_labels))

    # Text shows only the points that were chosen. An item with the same end shows the rest.
    worded = [entry for entry in entries if entry.answers.texts]
    scales = dict.fromkeys(entry.scale for entry in worded if entry.scale)
    longest_first = sorted(scales, key=lambda scale: scale.low - scale.high)
    for entry in worded:
        if entry.scoring and not entry.scoring.closed and (own := entry.scale):
            entry.set_scale(next((each for each in longest_first if _extends(each, own)), own))


def _extends(longer: Scale, own: Scale) -> bool:
    same_top = own.high_label and (longer.high, longer.high_label) == (own.high, own.high_label)
    same_foot = own.low_label and (longer.low, longer.low_label) == (own.low, own.low_label)
    return bool(same_top or same_foot) and longer.high - longer.low > own.high - own.low


def _settle_good_end(entry: Entry, spec: Spec) -> None:
    """The option overrides the labels. A box cannot be made until one or the other decides."""
    name, scale, points = entry.name, entry.scale, entry.points
    if entry.scoring is None or not points:
        return
    boxed = isinstance(spec.recode.get(name), str)
    low, high = min(points), max(points)
    if scale is None and (boxed or name in spec.good_end) and low < high:
        if 0 <= low <= 25 and 90 <= high <= 100 and not boxed:  # a slider
            scale = Scale(0.0, 100.0)
        elif not entry.answers.many:
            scale = Scale(low, high)
    if scale is None:
        return
    if name in spec.good_end:
        scale = replace(scale, good_end=spec.good_end[name])
    elif name in spec.reverse and not scale.worded:  # bare numbers are reversed to make high good
        scale = replace(scale, good_end="low")
    if scale is not entry.scale:
        entry.set_scale(scale)
    if boxed and scale.good_end is None and not any(d.readings[0].good_end for d in entry.doubts):
        top, foot = scale.high_label or f"{scale.high:g}", scale.low_label or f"{scale.low:g}"
        readings = [
            Reading(f'"{top}" is best', good_end="high"),
            Reading(f'"{foot}" is best', good_end="low"),
        ]
        mean = sum(score * rows for score, rows in points.items()) / sum(points.values())
        if 2 * mean < scale.low + scale.high:  # most people answer on the favourable side
            readings.reverse()
        finding = "a box needs the favourable end of the scale, and the labels do not show it."
        entry.doubt(Doubt(tuple(readings), finding, must_ask=True))


def _is_period(answers: Answers, spec: Spec) -> bool:
    """An option that says how to read a column shows that it is wanted."""
    if answers.bare and vocabulary.name_kind(answers.name) != "period":
        return False
    if any(answers.name in own for own in (spec.categorical, spec.transform, spec.reference)):
        return False
    values = [answers.labels.get(value, value) for value in answers.counts or answers.numbers]
    return is_period(answers.name, values)


def _leave_out_by_role(
    scan: Scan,
    sample: ScoredSample,
    spec: Spec,
    left_out: dict[str, str],
    unweighted: bool,
    *,
    stacked: bool,
) -> list[Guess]:
    """Move weights, periods and serial numbers, which other columns reveal, into `left_out`."""
    entries, survey = sample.entries, is_survey(sample.entries.values())
    roles = (spec.response, spec.by, spec.wave, spec.cluster, spec.strata)
    declared = {*roles, *named_predictors(spec), *spec.numeric}
    undeclared = [entry for name, entry in entries.items() if name not in declared]
    judged = {*entries, *declared, *scan.left_out, spec.weights}
    unused = [own for name, own in scan.answers.items() if name not in judged and not own.texts]
    candidates = [*undeclared, *(read_labels(answers, spec) for answers in unused)]
    weights, guesses = find_weights(candidates, sample, spec, unweighted)
    for name in weights:
        if entries.pop(name, None) or not spec.weights:
            left_out[name] = LOOKS_LIKE_WEIGHTS
    frame = scan.sample.frame  # if stacked, its index starts with the respondent
    people = frame[~frame.index.get_level_values(0).duplicated()] if stacked else {}
    for name in [name for name in entries if name not in declared]:
        if survey and _is_period(entries[name].answers, spec):
            del entries[name]
            left_out[name] = PERIOD
        elif survey and is_serial_number(entries[name].answers, people.get(name)):
            del entries[name]
            left_out[name] = IDENTIFIER
            choices = (
                Choice("It is an identifier", {"predictors": sample.predictors_but(name)}),
                Choice("It is a predictor", {"numeric": [name]}),
            )
            question = Question(f"{name!r} has a different number in each row.", choices)
            guesses.append(Guess((name,), question))
    return guesses
