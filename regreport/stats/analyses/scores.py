"""The levels of the response and the drivers by segment and wave, with tests of the differences."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from regreport.arrays import Bools, Floats, Ints
from regreport.data.design import Design
from regreport.data.design.coder import Groups
from regreport.data.names import exact_name
from regreport.data.stacking.stacked import Stacked
from regreport.errors import SpecError, UndefinedError, suggestion
from regreport.result import result
from regreport.spec import Measure
from regreport.stats.analyses.importance import importance
from regreport.stats.analyses.scored import Scored, measure_all, scored
from regreport.stats.inference.distributions import Confidence, holm, t_p_value
from regreport.stats.inference.domains import Bases, Domains, Estimates, estimate_domains
from regreport.stats.inference.row_source import RowSource
from regreport.stats.problem import Problem, ProblemResult, remembered

FEWEST_TESTED = 20
"""Cases, or clusters, on each side of a comparison."""
FEWEST_OF_EACH = 10
"""Yeses and noes. With fewer, a fraction's own variance is a poor guide to its error."""
MOST_SCORES = 2_000_000


@result
class Scores(ProblemResult):
    """A row per variable, segment and wave. `segment` and `wave` are missing in totals.

    `gap` is against all other segments, `focus_gap` against the focus, `change` against the wave
    before, and `drift` against the first wave. Each has `_low`, `_high`, `_std_error`, `_p`
    and `_p_holm`.
    """

    items: tuple[Scored, ...]
    """In the table's order: the response, and then the drivers by importance."""
    segments: tuple[str, ...]
    waves: tuple[str, ...]
    """Those that have scores, in order."""
    focus: str | None

    def at(self, segment: str | None = None, wave: str | None = None) -> pd.DataFrame:
        """One segment's rows in one wave, or the totals, by variable."""
        frame = vars(self)["table"]  # read in place, as `.table` copies it all
        chosen = [
            frame[name].isna() if value is None else frame[name] == value
            for name, value in (("segment", segment), ("wave", wave))
        ]
        return frame[chosen[0] & chosen[1]].set_index("variable")


def focus_of(problem: Problem, typed: str | None) -> str | None:
    """The segment that the option `focus` names, by its label or its code and in any case."""
    if typed is None:
        return None
    design = problem.require_rows("segments").design
    if problem.spec.by is None:
        raise SpecError(f"focus names {typed!r}, a value of by, but by is not set. Set by too.")
    if (name := exact_name(typed, design.segments, "focus")) is not None:
        return name
    for segment in design.segments:
        aliases = *design.segment_filter(segment)[problem.spec.by], *_grid_names(design, segment)
        if typed.strip().casefold() in (str(own).casefold() for own in aliases):
            return segment
    raise SpecError(
        f"focus names {typed!r}, which is not a value of {problem.spec.by!r}. "
        + suggestion(typed, design.segments)
    )


def _grid_names(design: Design, segment: str) -> list[str]:
    """What the predictors call a stacked brand, such as "Coke" for Coca-Cola."""
    data = design.dataset
    if not isinstance(data, Stacked) or data.stacked_by != design.spec.by:
        return []
    brands = (brand for brand in data.pairing.brands if brand.name == segment)
    return [partner.listing.member.brand for brand in brands for partner in brand.partners]


@remembered
def scores(
    problem: Problem, measure: Measure, focus: str | None = None, min_base: int = 1
) -> Scores:
    source, items = problem.require_rows("scores"), _by_importance(problem, measure)
    design = source.design
    if (size := (1 + len(design.segments)) * (1 + len(design.waves)) * len(items)) > MOST_SCORES:
        raise UndefinedError(
            f"There would be {size:,} scores, and the limit is {MOST_SCORES:,}.",
            "Use fewer segments, a longer period or fewer predictors.",
        )
    own = 1 + design.segments.index(focus) if focus else None
    ask = partial(_comparisons, own)
    typical = problem.model.moments().means
    found, bases = estimate_domains(
        source, problem.sampling, partial(measure_all, items), typical, ask
    )
    shown = _shown(bases.units, min_base)
    fractions = np.array([item.is_fraction for item in items])
    answers = _answers(source, items, bases)
    unasked = answers == 0  # a score of imputed values alone would be invented
    level = _blanked(found.pop("score"), unasked)
    if problem.sampling.errors == "newey_west":  # these variances do not allow for time order
        level = level._replace(variance=level.variance * np.nan)
    columns = _levels(level, bases, fractions, problem.confidence)
    columns["base"] = bases.cases[..., None]
    if problem.sampling.clusters is not None:
        columns["clusters"] = bases.units[..., None]
    # The second part keeps rounding error from passing a test where a measure does not vary.
    floor = _variance_floor(level.value, bases, fractions) + 1e-12 * level.variance[0, 0]
    testable = shown & (bases.units >= FEWEST_TESTED)
    for name, partners in _partners(bases, own).items():
        if name == "gap":
            enough = testable & (bases.cases[:1] - bases.cases >= FEWEST_TESTED)
            added, no_partner = floor, answers == answers[:1]
        else:
            enough = testable & testable.ravel()[partners]
            added = floor + floor.reshape(-1, len(items))[partners]
            no_partner = (unasked | ~shown[..., None]).reshape(-1, len(items))[partners]
        variance = np.where(enough[..., None], found[name].variance + added, np.nan)
        estimates = _blanked(found[name]._replace(variance=variance), unasked | no_partner)
        columns |= _tests(name, estimates, _families(name, bases, own, items), problem.confidence)
    segments = tuple(compress(design.segments, shown[1:, 0]))
    if focus is not None and focus not in segments:
        raise UndefinedError(f"{focus!r}, the focus, has too few usable cases to be scored.")
    return Scores(
        table=_table(design, items, columns, shown),
        problem=problem,
        items=items,
        segments=segments,
        waves=tuple(compress(design.waves, shown[0, 1:])),
        focus=focus,
    )


@remembered
def nps_split(problem: Problem) -> pd.DataFrame:
    """The shares of promoters, passives and detractors: in total, as None, and by segment."""
    source, typical = problem.require_rows("scores"), problem.model.moments().means
    found, _ = estimate_domains(
        source, problem.sampling, _nps_groups, typical, lambda domains: {"": domains.means()}
    )
    index = pd.Index([None, *source.design.segments], dtype=object)
    return pd.DataFrame(found[""].value[:, 0], index, ["Promoters", "Passives", "Detractors"])


def _nps_groups(values: Floats) -> Floats:
    return (np.sign(values[-1]) == np.array([[1], [0], [-1]])).astype(float)


def _by_importance(problem: Problem, measure: Measure) -> tuple[Scored, ...]:
    """Forced terms have no share, and come last."""
    response, *drivers = scored(problem)
    with suppress(UndefinedError):
        shares = importance(problem, None, None).table[f"{measure}_share"].fillna(0).to_dict()
        drivers.sort(key=lambda item: -shares.get(item.term, -1))
    return (response, *drivers)


def _answers(source: RowSource, items: Sequence[Scored], bases: Bases) -> Floats:
    """By segment, wave and item: the cases whose answer is not imputed."""
    if source.imputations is None:
        return np.repeat(bases.cases[..., None], len(items), axis=2)
    rows, answers = source.imputations.rows, np.zeros((*bases.cases.shape, len(items)))
    segments, waves = Groups(rows.segments, rows.waves).filled(len(rows.index))
    answered = ~np.isnan(rows.values[source.kept[[item.column for item in items]]])
    np.add.at(answers, (segments + 1, waves + 1), answered.T)
    answers[0] = answers.sum(axis=0)
    answers[:, 0] = answers.sum(axis=1)
    return answers


def _blanked(estimates: Estimates, blank: Bools) -> Estimates:
    return Estimates(*(np.where(blank, np.nan, own) for own in estimates))


def _partners(bases: Bases, focus: int | None) -> dict[str, Ints]:
    """What each domain is compared with, for each kind of comparison that exists."""
    places = np.arange(bases.cases.size).reshape(bases.cases.shape)
    partners = {}
    if len(places) > 1:
        partners["gap"] = places[:1]
    if focus is not None:
        partners["focus_gap"] = np.tile(places[focus], (len(places), 1))
        partners["focus_gap"][[0, focus]] = -1
    if len(places.T) > 1:
        waves = 1 + np.flatnonzero(bases.cases[0, 1:])
        partners["change"], partners["drift"] = np.full((2, *places.shape), -1)
        partners["change"][:, waves[1:]] = places[:, waves[:-1]]
        partners["drift"][:, waves[1:]] = places[:, waves[:1]]
    return partners


def _comparisons(focus: int | None, domains: Domains) -> dict[str, Estimates]:
    compared = {
        name: domains.gaps() if name == "gap" else domains.differences(partners)
        for name, partners in _partners(domains.bases, focus).items()
    }
    return {"score": domains.means(), **compared}


def _shown(units: Floats, min_base: int) -> Bools:
    """The domains with enough cases, less any from which a small one could be worked out."""
    shown = units >= min_base
    sizes, before = units[1:, 1:], -1
    while shown.sum() != before:  # a cell hidden for its row's sake may be alone in its column
        before = shown.sum()
        _hide_neighbours(shown[1:, 1:], sizes, min_base)
        _hide_neighbours(shown[1:, 1:].T, sizes.T, min_base)
    return shown


def _hide_neighbours(shown: Bools, sizes: Floats, min_base: int) -> None:
    """In each row whose total gives away what is hidden, hide one more cell.

    It is the smallest, among any whose column has a hidden cell already.
    """
    hidden = ~shown & (sizes > 0)
    lost = (sizes * hidden).sum(axis=1)
    exposed = (hidden.sum(axis=1) == 1) | ((lost > 0) & (lost < min_base))
    for row in np.flatnonzero(exposed & shown.any(axis=1)):
        column = np.lexsort((sizes[row], ~hidden.any(axis=0), ~shown[row]))[0]
        shown[row, column], hidden[row, column] = False, True


def _is_sparse(values: Floats, bases: Bases, fractions: Bools) -> Bools:
    return fractions & (np.minimum(values, 1 - values) * bases.kish[..., None] < FEWEST_OF_EACH)


def _levels(
    level: Estimates, bases: Bases, fractions: Bools, confidence: Confidence
) -> dict[str, Floats]:
    """With t intervals; or with Wilson's, for a fraction that has few yeses or few noes."""
    value, error = level.value, np.sqrt(level.variance)
    value = np.where(fractions, value.clip(0, 1), value)
    critical = confidence.t_critical(level.df)
    with np.errstate(all="ignore"):
        spread = value * (1 - value)
        effective = np.minimum(bases.kish, bases.units)[..., None]
        effective = np.where(spread > 1e-12, spread / level.variance, effective)
        low, high = confidence.wilson(value, effective)
    sparse = _is_sparse(value, bases, fractions) & ~np.isnan(error)
    return {
        "score": value,
        "low": np.where(sparse, low, value - critical * error),
        "high": np.where(sparse, high, value + critical * error),
        "std_error": np.where(np.isnan(level.df), np.nan, error),
    }


def _variance_floor(values: Floats, bases: Bases, fractions: Bools) -> Floats:
    """What a sparse fraction's variance lacks of the one that it would have at the overall rate."""
    spread = values * (1 - values)
    lacking = (spread[0, 0] - spread).clip(0) / np.maximum(bases.kish, 1)[..., None]
    return np.where(_is_sparse(values, bases, fractions), lacking, 0)


def _families(name: str, bases: Bases, focus: int | None, items: Sequence[Scored]) -> Ints:
    """A number for each set of tests that is read together, and so is corrected together.

    The response is apart from the drivers; the total and the focus from the other segments; and
    all waves together, and the latest, from the earlier ones.
    """
    segments, waves = np.ones(len(bases.cases), int), np.ones(bases.cases.shape[1], int)
    waves[[np.flatnonzero(bases.cases[0])[-1], 0]] = 2, 0
    segments[0] = 0
    if focus is not None:
        segments[focus] = 2
    present = 1 + np.flatnonzero(bases.cases[1:, 0])
    if name == "gap" and len(present) == 2:  # each of two segments has the other's test
        segments[present] = 1, 2
    drivers = np.array([item.term is not None for item in items])
    return segments[:, None, None] * 6 + waves[:, None] * 2 + drivers


def _tests(
    name: str, estimates: Estimates, families: Ints, confidence: Confidence
) -> dict[str, Floats]:
    value, error = estimates.value, np.sqrt(estimates.variance)
    margin = confidence.t_critical(estimates.df) * error
    p = t_p_value(value / np.where(error > 0, error, np.nan), estimates.df)
    corrected = np.full(p.shape, np.nan)
    for family in np.unique(families):
        corrected[families == family] = holm(p[families == family])
    parts = {"": value, "_low": value - margin, "_high": value + margin, "_std_error": error}
    return {name + part: own for part, own in (parts | {"_p": p, "_p_holm": corrected}).items()}


def _table(
    design: Design, items: Sequence[Scored], columns: Mapping[str, Floats], shown: Bools
) -> pd.DataFrame:
    """The totals, then the segments, the waves, and each segment's waves."""
    segment, wave = np.nonzero(shown)
    order = np.argsort((segment > 0) + 2 * (wave > 0), kind="stable")
    segment, wave = segment[order], wave[order]
    keys: dict[str, object] = {
        "variable": [item.name for item in items] * len(order),
        "segment": np.array([None, *design.segments])[segment].repeat(len(items)),
        "wave": np.array([None, *design.waves])[wave].repeat(len(items)),
    }
    shape = (*shown.shape, len(items))
    flat: dict[str, Floats] = {
        name: np.broadcast_to(own, shape)[segment, wave].ravel() for name, own in columns.items()
    }
    table = pd.DataFrame(keys | flat)
    counts = [name for name in ("base", "clusters") if name in table]
    table[counts] = table[counts].round().astype(int)
    return table[list(dict.fromkeys([*keys, "score", "low", "high", *counts, *flat]))]
