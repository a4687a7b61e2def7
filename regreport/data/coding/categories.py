"""Numbers that are really the codes of categories, such as regions and postcodes."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from regreport.arrays import Floats
from regreport.data import vocabulary
from regreport.data.coding.answers import names_categories, sort_answers
from regreport.data.coding.customary_codes import inner_codes
from regreport.data.coding.entry import Doubt, Entry, Reading
from regreport.data.coding.non_answers import is_count, may_be_categories
from regreport.data.coding.ratings import Points, could_be_rating
from regreport.data.coding.roles import MOST_LEVELS_UNASKED
from regreport.data.coding.trends import Levels, ScoredSample, filled, standardised
from regreport.spec import Spec

_BY_CHANCE = 0.002
"""How often, over all of a table's columns, numbers may look like categories by chance."""
_FEWEST_PER_LEVEL = 5
_MOST_HELD_EQUAL = 100
_CATEGORIES = Reading("The numbers are categories", kind="categorical")
_NUMBERS = Reading("The numbers are amounts", kind="numeric")


def read_named_categories(entries: Sequence[Entry], sample: ScoredSample, spec: Spec) -> None:
    """Whole numbers under a name such as "region". In a battery, "store" may be a rating."""
    for entry in entries:
        if not (names_categories(entry.name) and _is_bare(entry, spec)) or entry.answers.many:
            continue
        points, answered = entry.points, entry.answers.answered
        postcode = vocabulary.name_kind(entry.name) == "postcode" and min(points, default=0) >= 100
        repeated = 2 < len(points) <= min(answered / 2, MOST_LEVELS_UNASKED)
        if postcode:
            entry.take(_CATEGORIES, "data")
        elif repeated and _is_code_like(np.array(sorted(points))):
            if _is_battery_item(entry, sample):
                continue
            if _is_steady(entry, sample.covariates(entry.name)[0], sample):
                finding = "the name is one for categories, but the response follows the numbers."
                entry.doubt(Doubt((_CATEGORIES, _NUMBERS), finding))
            else:
                entry.take(_CATEGORIES, "data")


def _is_bare(entry: Entry, spec: Spec) -> bool:
    answers = entry.answers
    return (
        entry.scoring is not None
        and answers.profile.whole
        and not (answers.labels or answers.fixed or entry.scoring.scores)
        and may_be_categories(entry.name, spec)
        and entry.name not in spec.transform
    )


def _is_steady(entry: Entry, covariate: Floats, sample: ScoredSample) -> bool:
    """Whether the covariate rises or falls in a straight line with the numbers."""
    levels = sample.levels(entry)
    points = np.abs(levels.values) <= (11 if len(levels.values) < 15 else np.inf)
    z, straightness = levels.trend(*levels.totals(covariate), points)
    return abs(z) > 2.5 and straightness > 0.8


def _is_battery_item(entry: Entry, sample: ScoredSample) -> bool:
    """Whether ratings end about where it does, and it goes with them or is spread as they are."""
    points = (e.points for e in (entry, *sample.numeric(without=[entry.name])))
    cores = ({point: rows[point] for point in inner_codes(rows)} for rows in points)
    if not could_be_rating(own := next(cores)):
        return False
    peers = [core for core in cores if could_be_rating(core) and abs(max(core) - max(own)) <= 1]
    if len(peers) < 2:
        return False
    alike = any(_distance(own, peer) < 0.1 for peer in peers)
    return alike or any(_is_steady(entry, each, sample) for each in sample.covariates(entry.name))


def _distance(first: Points, second: Points) -> float:
    """The total variation distance between two distributions."""
    ours, theirs = sum(first.values()), sum(second.values())
    points = {*first, *second}
    return sum(abs(first.get(p, 0) / ours - second.get(p, 0) / theirs) for p in points) / 2


def _is_code_like(values: Floats) -> bool:
    """Codes count up from 0 or 1, perhaps in tens, or else are all of one length. Years do not."""
    if not 3 <= len(values) <= MOST_LEVELS_UNASKED or (values % 1).any() or values[0] < 0:
        return False
    low, high = values[0], values[-1]
    lost_zeros = 1 if low >= 1000 else 0  # as the postcode 01234 loses one
    if low >= 100 and len(f"{high:.0f}") <= len(f"{low:.0f}") + lost_zeros:
        three_digits = len(values) <= 15 or len(values) == high - low + 1  # or they may be heights
        return not (low >= 1800 and high <= 2100) and (low >= 1000 or three_digits)
    steps = values[values < 77] if high in (77, 88, 98, 99) else values
    unit = np.gcd.reduce(steps.astype(np.int64)) or 1
    counts_up = steps[0] <= unit and len(steps) >= 0.6 * steps[-1] / unit
    return bool(counts_up or (low >= 10 and high < 100 and len(values) < (high - low) / 3))


def doubt_numbers(entries: Sequence[Entry], sample: ScoredSample, spec: Spec) -> None:
    """Doubt a column of whole numbers if the response jumps about from one number to the next."""
    candidates = [entry for entry in entries if _may_be_codes(entry, sample, spec)]
    level, found = _BY_CHANCE / max(len(candidates), 1), set[str]()
    # Once one column's categories are allowed for, those of another may show.
    while candidates:
        residuals = _partial_residuals(candidates, sample, found)
        tested = zip(candidates, residuals, strict=True)
        jumping = [entry for entry, own in tested if _jumps_about(entry, own, level, sample)]
        for entry in jumping:
            _read_as_categories(entry, sample, spec)
            found.add(entry.name)
        candidates = [entry for entry in candidates if entry.name not in found] if jumping else []


def _read_as_categories(entry: Entry, sample: ScoredSample, spec: Spec) -> None:
    answers, levels = entry.answers, sample.levels(entry)
    all_rows = sample.rows == answers.profile.rows and not answers.set_aside
    if _is_grouped(levels) and not entry.doubts and (all_rows or not answers.many):
        if answers.many:  # the first pass did not count so many numbers, but the sample has them
            counts = dict(zip(levels.values.tolist(), levels.counts.tolist(), strict=True))
            profile = replace(answers.profile, number_counts=counts, lowest={}, highest={})
            entry.answers = sort_answers(answers.column, profile, spec)
        entry.take(_CATEGORIES, "data")
        return
    finding = (
        "the response does not rise or fall with the numbers, but differs from one to the next, "
        "as it would between categories."
    )
    entry.doubt(Doubt((_NUMBERS, _CATEGORIES), finding, rival_is_likelier=True))


def _may_be_codes(entry: Entry, sample: ScoredSample, spec: Spec) -> bool:
    asked = any(each.kind == "categorical" for doubt in entry.doubts for each in doubt.readings)
    if not _is_bare(entry, spec) or is_count(entry) or asked:
        return False
    counts, values = sample.levels(entry).counts, sample.levels(entry).values
    if spec.missing_codes.get(entry.name) == () or len(values) * _FEWEST_PER_LEVEL > sample.rows:
        return False
    quarter = len(values) // 4  # a count's numbers get ever rarer
    long_tailed = quarter > 1 and counts[:quarter].sum() > 10 * counts[-quarter:].sum()
    return not long_tailed and _is_code_like(values)


def _runs(levels: Levels) -> int:
    return int(np.count_nonzero(np.diff(levels.rows))) + 1


def _is_grouped(levels: Levels) -> bool:
    """Whether the rows are grouped by the number, as by a subject, a batch or a wave."""
    return len(levels.values) > 3 and _runs(levels) <= 4 * len(levels.values)


def _partial_residuals(
    candidates: Sequence[Entry], sample: ScoredSample, as_categories: Collection[str]
) -> list[Floats]:
    """For each candidate: the response, less what the other predictors explain."""
    response = standardised(sample.scores(sample.entries[sample.response]))
    columns = {}
    for name, entry in sample.entries.items():
        if name != sample.response and entry.scoring and name not in as_categories:
            columns[name, 0] = standardised(sample.scores(entry))
        elif name != sample.response and len(entry.answers.counts) <= _MOST_HELD_EQUAL:
            rows = sample.levels(entry).rows
            columns |= {(name, n): standardised(1.0 * (rows == n)) for n in range(rows.max())}
    if len(columns) > min(_MOST_HELD_EQUAL, sample.rows / 4):
        return [response] * len(candidates)
    answered = ~np.isnan(response)
    x = filled(columns.values(), sample.rows)
    used = x[:, answered]
    slopes = np.linalg.solve(used @ used.T + 1e-6 * np.eye(len(x)), used @ response[answered])
    residual = response - slopes @ x
    places = {name: place for place, (name, _) in enumerate(columns)}
    return [residual + slopes[places[e.name]] * x[places[e.name]] for e in candidates]


def _jumps_about(entry: Entry, residual: Floats, significance: float, sample: ScoredSample) -> bool:
    """Whether the levels' means depart from every steady rise or fall, and from a smooth curve."""
    levels = sample.levels(entry)
    counts, sums = levels.totals(residual)
    squares = levels.totals(residual**2)[1]
    seen = counts > 1
    values, counts, means = levels.values[seen], counts[seen], sums[seen] / counts[seen]
    within = squares[seen] - counts * means**2
    if len(values) < 3 or within.sum() <= 1e-12 * counts.sum():
        return False
    # Each level's own variance, shrunk to the pooled one, allows for an uneven spread.
    pooled = within.sum() / (counts - 1).sum()
    precisions = counts * (counts + 3) / (within + 4 * pooled)
    if not _is_grouped(levels):  # a run of rows, such as one respondent's, may count as only one
        by_chance = len(levels.rows) * (1 - np.sum((counts / counts.sum()) ** 2))
        precisions *= min(1, 1.2 * _runs(levels) / by_chance)

    def departs(fitted: Floats, parameters: int) -> bool:
        chi_square, df = precisions @ (means - fitted) ** 2, len(values) - parameters
        return df > 0 and chdtrc(df, chi_square * (1 - len(values) / counts.sum())) < significance

    def polynomial(degree: int) -> Floats:
        powers = np.vander((values - values.mean()) / values.std(), degree + 1)
        root = np.sqrt(precisions)
        return powers @ np.linalg.lstsq(powers * root[:, None], means * root)[0]

    line = polynomial(1)
    if not departs(line, 2):
        return False
    from scipy.optimize import isotonic_regression  # slow to import, and seldom needed

    for increasing in (True, False):
        if not departs(isotonic_regression(means, weights=precisions, increasing=increasing).x, 2):
            return False
    if (len(values) > 6 or _is_battery_item(entry, sample)) and not departs(polynomial(2), 3):
        return False
    # Along a curve, neighbouring numbers are alike. Categories are no more alike than any two.
    rough = means - line
    return len(values) <= 6 or bool(np.sum(np.diff(rough) ** 2) > np.sum(rough**2))
