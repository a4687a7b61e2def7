"""Each driver's attainable gain, as a report may speak of it. See docs/what-if.md."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regreport.data.terms import Term, Variable
from regreport.document.language.chances import as_chance
from regreport.document.language.claims import Claims, claims_for, measure_of, surviving
from regreport.document.language.direction import event, leaning, movement
from regreport.document.language.naming import Names, names_of
from regreport.document.language.standing import segment_name
from regreport.document.language.wording import amount, percent
from regreport.document.sections import NotApplicable
from regreport.document.sections.likelihood_tables import separated
from regreport.errors import UndefinedError
from regreport.spec import Measure, ReportSpec
from regreport.stats.analyses.checks.outcome import checks
from regreport.stats.analyses.mean_changes import (
    MeanChanges,
    in_percentage_points,
    mean_changes,
)
from regreport.stats.analyses.moves import PART_OF_NOES, is_yes_no, obstacle, standard_move
from regreport.stats.analyses.scenario_tables import scenario_of
from regreport.stats.analyses.scores import focus_of
from regreport.stats.analyses.what_if import group_of, name_of_group
from regreport.stats.problem import Problem, remembered

MOST_ROWS = 200_000
"""Of more, a report moves a random sample. The coefficients are still those of all the rows."""
SMALLEST_BATTERY = 3


@dataclass(frozen=True)
class Gain:
    term: Term
    size: float
    """In the response's units or percentage points, and positive toward its good end."""
    margin: float
    standing: float
    """For a yes/no driver, the part who give the good answer."""
    clear: bool
    reversed: bool
    """Whether the driver is moved down, because its link is clearly negative."""
    two_way: bool
    """Whether enough cases can move in the other direction too."""

    @property
    def name(self) -> str:
        return self.term.name

    @property
    def yes_no(self) -> bool:
        return is_yes_no(self.term.variables[0])


@dataclass(frozen=True, eq=False)
class Gains:
    names: Names
    problem: Problem
    """The one that they come from: as asked, or else as the checks would have it."""
    group: int
    share: float
    """Of the rows, if only a sample of them was moved."""
    level: float
    cases: float
    aim_known: bool
    """Whether the response's good end is known, so that a change can be called a gain."""
    drivers: tuple[Gain, ...]
    """The clear ones first, and the largest of those first. There is at least one."""
    rivals: tuple[Gain, ...]
    """The other clear ones that the first is not reliably ahead of."""
    too_few: tuple[str, ...]
    """The drivers on which fewer than `min_base` cases could move."""
    unbounded: tuple[str, ...]
    """Those that separate the response's answers, and so have no finite effect."""

    @property
    def best(self) -> Gain:
        return self.drivers[0]

    @property
    def segment(self) -> str | None:
        """Whose answers are moved, as a sentence calls them; None for everyone's."""
        name = name_of_group(self.problem, self.group)
        return name and segment_name(self.problem, name)

    def step(self, gain: Gain, called: str = "") -> str:
        """The move as the subject of a sentence: "a one-point improvement in “Staff”"."""
        driver, scale = called or self.names.quote(gain.name), gain.term.variables[0].scale
        if gain.yes_no:
            if leaning(scale) < 0:
                driver = f"the share with {event(gain.term.variables[0])} on {driver}"
            verb, goal = ("cutting", 0) if gain.reversed else ("raising", 1)
            after = gain.standing + PART_OF_NOES * (goal - gain.standing)
            return f"{verb} {driver} from {percent(gain.standing)} to {percent(after)}"
        if gain.reversed:
            return f"one point less on {driver}"
        if self.aim_known and scale and scale.good_end:
            return f"a one-point improvement in {driver}"
        return f"one point more on {driver}"

    def outcome(self, gain: Gain) -> str:
        """What it goes with: "a rise of 0.31 points in “Overall”"."""
        response = spoken_response(self.problem)
        change = gain.size * leaning(response.scale) / (100 if is_yes_no(response) else 1)
        if response.scale and leaning(response.scale) > 0 and not is_yes_no(response):
            # The report gives this average as a score, so it can rise and need not move "towards".
            unlabelled = replace(response.scale, low_label=None, high_label=None)
            response = replace(response, scale=unlabelled)
        return movement(response, change, self.names)

    def size(self, gain: Gain) -> str:
        """The same, where the response has been named: "a gain of 0.31 points"."""
        kind = "gain" if self.aim_known else "change"
        return f"a {kind} of {amount(abs(gain.size))} {gain_unit(self.problem)}".rstrip()


def is_nps(problem: Problem) -> bool:
    return problem.response.scale is not None and problem.response.scale.nps


def gain_unit(problem: Problem) -> str:
    if in_percentage_points(problem):
        return "percentage points"
    if is_nps(problem):
        return "NPS points"
    return "points" if problem.response.scale else ""


def spoken_response(problem: Problem) -> Variable:
    """The response as what-if measures it: in its own units, or as a chance."""
    if problem.model.family == "logistic":
        return as_chance(problem)
    return replace(problem.response, basis=None)


def attainable_gains(problem: Problem, options: ReportSpec) -> Gains:
    """For the report's `focus`, or else everyone. Raises `NotApplicable` if none may be claimed."""
    if problem.source is None:
        raise NotApplicable("A correlation matrix has no answers to move.")
    group, measure = (
        group_of(problem, focus_of(problem, options.focus)),
        measure_of(problem, options),
    )
    try:
        return _gains(problem, measure, group, options.min_base)
    except UndefinedError as error:
        raise NotApplicable(error.reason) from None


@remembered
def _gains(asked: Problem, measure: Measure, group: int, min_base: int) -> Gains:
    claims = claims_for(asked, measure)
    if not claims.test.passes:
        raise NotApplicable("No driver was found, so no gain can be estimated.")
    problem, clear = _checked(claims)
    rated = _rated_terms(problem)
    if not rated:
        raise NotApplicable("No driver is rated on a scale, which says how far it could improve.")
    separating = separated(asked)
    unbounded = tuple(term.name for term in rated if term.name in separating)
    if not (terms := [term for term in rated if term.name not in unbounded]):
        raise NotApplicable("The effects have no upper limit, so no gain can be stated.")
    steps = np.diag([standard_move(term.variables[0]) for term in terms])
    scenarios = [scenario_of(terms, moves) for moves in (*steps, *-steps)]
    share = min(1.0, MOST_ROWS / problem.sampling.rows)
    found = mean_changes(problem, scenarios, [group], share=share).get(group)
    if found is None or found.units < min_base:
        raise NotApplicable("There are too few cases to estimate a gain from.")

    aim_known = surviving(claims).aim_known
    sizes = found.change * leaning(spoken_response(problem).scale)
    # One respondent may give several of the rows.
    enough = (found.movers == 0) | (found.movers * found.units / found.cases >= min_base)
    gains, too_few = {}, []
    for up, term in enumerate(terms):
        down, declared = up + len(terms), any(_declared(problem, own) for own in term.variables)
        turned = aim_known and term.name in clear and not declared and sizes[up] < 0 < sizes[down]
        at, other = (down, up) if turned else (up, down)
        if enough[at]:
            size, margin = float(sizes[at]), float(found.margin[at])
            standing = _mean_standing(problem, term, found)
            sure = term.name in clear and abs(size) > margin
            gains[at] = Gain(term, size, margin, standing, sure, bool(turned), bool(enough[other]))
        else:
            too_few.append(term.name)

    worth = sizes if aim_known else np.abs(sizes)
    order = sorted(gains, key=lambda at: (not gains[at].clear, -worth[at]))
    if not (order and gains[order[0]].clear and worth[order[0]] > 0):
        raise NotApplicable("No rated driver has both a clear link and room to improve.")
    rivals = [at for at in order[1:] if gains[at].clear and _close(found, worth, order[0], at)]
    return Gains(
        names=names_of(asked),
        problem=problem,
        group=group,
        share=share,
        level=found.level,
        cases=found.cases,
        aim_known=aim_known,
        drivers=tuple(gains[at] for at in order),
        rivals=tuple(gains[at] for at in rivals),
        too_few=tuple(too_few),
        unbounded=unbounded,
    )


def _checked(claims: Claims) -> tuple[Problem, set[str]]:
    """The model that survives the checks, and its clear links."""
    problem, checked = claims.problem, claims.checks
    if checked.overturn == "influence":
        raise NotApplicable("A few unusual cases decide the results, so no gain is estimated.")
    if checked.nesting:
        problem = checked.nesting.retest.problem
    if checked.shift:
        problem = (checks(problem).shift or checked.shift).refit
    return problem, {driver.name for driver in surviving(claims).clear}


def _mean_standing(problem: Problem, term: Term, found: MeanChanges) -> float:
    parts = []
    for own in term.variables:
        low, high = _ends(own)
        part = (found.means[problem.columns.index(own.columns[0])] - low) / (high - low)
        parts.append(part if leaning(own.scale) > 0 else 1 - part)
    return float(np.mean(parts))


def _declared(problem: Problem, variable: Variable) -> bool:
    return variable.name in problem.spec.good_end


def _rated_terms(problem: Problem) -> list[Term]:
    """Those that look like performance, and not like who the respondent is; or else all."""
    terms = [
        term
        for term in problem.terms
        if term.name not in problem.spec.include and _moves_on_a_scale(problem, term)
    ]
    scales = Counter(_ends(own) for term in terms for own in term.variables)

    def is_rating(own: Variable) -> bool:
        judged = bool(own.scale and own.scale.worded and own.scale.good_end) and not is_yes_no(own)
        return judged or scales[_ends(own)] >= SMALLEST_BATTERY or _declared(problem, own)

    return [term for term in terms if all(map(is_rating, term.variables))] or terms


def _ends(variable: Variable) -> Sequence[float]:
    return (variable.scale.low, variable.scale.high) if variable.scale else ()


def _moves_on_a_scale(problem: Problem, term: Term) -> bool:
    def moves(own: Variable) -> bool:
        return bool(
            own.scale and not obstacle(problem, own) and (own.scale.low > 0 or not own.logged)
        )

    return all(map(moves, term.variables)) and len(set(map(is_yes_no, term.variables))) == 1


def _close(found: MeanChanges, worth: np.ndarray, first: int, second: int) -> bool:
    """Whether the gap between two drivers' gains is within its own margin of error."""
    pair = [first, second]
    signed = found.margin[pair] * np.sign(worth[pair] * found.change[pair]) * [1, -1]
    variance = signed @ found.correlations[np.ix_(pair, pair)] @ signed
    return bool((worth[first] - worth[second]) ** 2 <= variance)
