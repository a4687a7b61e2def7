"""The codebook: what each column means, decided once, with the evidence and the open doubts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from regreport.data.coding.answers import refuse_extremes
from regreport.data.coding.batteries import find_batteries
from regreport.data.coding.categories import doubt_numbers, read_named_categories
from regreport.data.coding.entry import Doubt, Entry, Reading, is_survey, labelled_scale
from regreport.data.coding.non_answers import find_non_answers, is_count
from regreport.data.coding.questions import Guess, guesses_about
from regreport.data.coding.ratings import find_ratings
from regreport.data.coding.roles import IDENTIFIER, is_serial_number
from regreport.data.coding.scales import known_wordings, read_labels
from regreport.data.coding.scan import Scan, check_values, scan_columns
from regreport.data.coding.strays import place_strays
from regreport.data.coding.trends import Witnesses
from regreport.data.coding.weights import LOOKS_LIKE_WEIGHTS, find_weights
from regreport.data.dataset import Dataset
from regreport.data.names import named_predictors, resolve
from regreport.data.terms import Scale
from regreport.errors import Choice, Question
from regreport.spec import End, Spec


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
    if whole is not None:
        roles = (LOOKS_LIKE_WEIGHTS, IDENTIFIER)
        left_out |= {
            n: why for n, why in whole.left_out.items() if n in scan.usable and why in roles
        }
    wordings = known_wordings(scan.answers[name] for name in (spec.response, *scan.usable))
    entries, fresh = {}, []
    for name in (spec.response, *(name for name in scan.usable if name not in left_out)):
        answers = scan.answers[name]
        refuse_extremes(answers)
        if whole is not None and (known := whole.entries.get(name)):
            entries[name] = Entry(
                answers.without(known.answers.inferred), known.scoring, known.evidence
            )
        else:
            entries[name] = read_labels(answers, spec, wordings)
            fresh.append(entries[name])

    witnesses = Witnesses(scan.sample, entries, spec.response)
    read_named_categories(fresh, witnesses, spec)
    find_batteries(fresh, witnesses, spec)
    place_strays(fresh, witnesses, spec)
    find_non_answers(fresh, witnesses, spec)
    _find_scales(fresh, entries, spec)
    doubt_numbers(fresh, witnesses, spec)
    for entry in fresh:
        _settle_good_end(entry, spec)

    guesses = []
    if whole is None:
        for name, reason, guess in _other_roles(scan, witnesses, spec, given.weights is False):
            guesses += [guess] if guess else []
            if reason and (entries.pop(name, None) or not spec.weights):
                left_out[name] = reason
    kept = [entry for entry in fresh if entry.name in entries]
    guesses = guesses_about(kept, scan.answers, spec) + guesses
    return Codebook(dataset, spec, scan, entries, left_out, guesses)


def _find_scales(fresh: Sequence[Entry], entries: Mapping[str, Entry], spec: Spec) -> None:
    """Give ends to the ratings whose labels do not."""
    numeric = [entry for entry in entries.values() if entry.scoring and not entry.answers.many]
    counts = {entry.name for entry in numeric if is_count(entry)}
    ends = find_ratings({entry.name: entry.points for entry in numeric}, counts, spec.response)
    for entry in fresh:
        if entry.scoring and not entry.scoring.scale and entry.name in ends:
            labels = {entry.score(value): label for value, label in entry.answers.labels.items()}
            scale = labelled_scale(*ends[entry.name], labels)  # type: ignore[arg-type]
            entry.scoring = replace(entry.scoring, scale=scale)
    _share_ends([entry for entry in fresh if entry.answers.texts])


def _share_ends(entries: Sequence[Entry]) -> None:
    """Text shows only the points that were chosen. An item with the same end shows the rest."""
    scales = [e.scoring.scale for e in entries if e.scoring and e.scoring.scale]
    longest_first = sorted(dict.fromkeys(scales), key=lambda scale: scale.low - scale.high)
    for entry in entries:
        if entry.scoring and (own := entry.scoring.scale):
            for other in longest_first:
                same_top = own.high_label and (other.high, other.high_label) == (
                    own.high,
                    own.high_label,
                )
                same_foot = own.low_label and (other.low, other.low_label) == (
                    own.low,
                    own.low_label,
                )
                longer = other.high - other.low > own.high - own.low and not entry.scoring.closed
                if (same_top or same_foot) and longer:
                    entry.scoring = replace(entry.scoring, scale=other)
                    break


def _settle_good_end(entry: Entry, spec: Spec) -> None:
    """The option overrides the labels. A box cannot be made until one or the other decides."""
    name, scoring, points = entry.name, entry.scoring, entry.points
    if scoring is None or not points:
        return
    scale, boxed = scoring.scale, isinstance(spec.recode.get(name), str)
    low, high = min(points), max(points)
    if scale is None and (boxed or name in spec.good_end) and low < high:
        slider = 0 <= low <= 25 and 90 <= high <= 100 and not boxed
        scale = Scale(0.0, 100.0) if slider else None if entry.answers.many else Scale(low, high)
    if scale is None:
        return
    if name in spec.good_end:
        scale = replace(scale, good_end=spec.good_end[name])
    elif name in spec.reverse and not scale.worded:  # bare numbers are reversed to make high good
        scale = replace(scale, good_end="low")
    if scale is not scoring.scale:
        entry.scoring = replace(scoring, scale=scale)
    if boxed and scale.good_end is None and not any(d.readings[0].good_end for d in entry.doubts):
        words: dict[End, object] = {
            "high": scale.high_label or f"{scale.high:g}",
            "low": scale.low_label or f"{scale.low:g}",
        }
        readings = [Reading(f'"{label}" is best', good_end=end) for end, label in words.items()]
        mean = sum(score * rows for score, rows in points.items()) / sum(points.values())
        if 2 * mean < scale.low + scale.high:  # most people answer on the favourable side
            readings.reverse()
        finding = "a box needs the favourable end of the scale, and the labels do not show it."
        entry.doubt(Doubt(tuple(readings), finding, must_ask=True))


def _other_roles(
    scan: Scan, witnesses: Witnesses, spec: Spec, declined: bool
) -> Iterator[tuple[str, str | None, Guess | None]]:
    """Columns that only their company shows to be no predictors: each with why, and any doubt."""
    entries = witnesses.entries
    declared = {spec.response, spec.by, spec.cluster, *named_predictors(spec), *spec.numeric}
    unnamed = [entry for name, entry in entries.items() if name not in declared]
    unused = [
        read_labels(answers, spec)
        for name, answers in scan.answers.items()
        if not (name in entries or name in declared or name in scan.left_out or answers.texts)
        and name != spec.weights
    ]
    survey = is_survey(entries.values())
    weights = list(find_weights([*unnamed, *unused], witnesses, spec, declined))
    for name, left_out, guess in weights:
        yield name, LOOKS_LIKE_WEIGHTS if left_out else None, guess
    for entry in unnamed:
        if survey and is_serial_number(entry.answers) and entry.name in entries:
            name = entry.name
            others = [other for other in entries if other not in (name, spec.response)]
            choices = (
                Choice("It is an identifier", {"predictors": others}),
                Choice("It is a predictor", {"numeric": [name]}),
            )
            question = Question(f"{name!r} has a different number in each row.", choices)
            yield name, IDENTIFIER, Guess((name,), question)
