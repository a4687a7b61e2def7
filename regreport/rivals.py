"""Testing each guess of the codebook by its consequence.

A rival reading is a choice's options. It is tried by running the analysis with them on the
codebook's sample. If a client would be told something else, the run stops and asks.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from functools import reduce as fold

import pandas as pd

from regreport.data.coding.codebook import Codebook, read_codebook
from regreport.data.coding.questions import Guess
from regreport.data.coding.sample import RowSample
from regreport.data.dataset import Dataset
from regreport.data.design import Design, Parent, build_design
from regreport.data.interactions import interaction_name
from regreport.errors import AmbiguousDataError, Choice, Question, RegreportError
from regreport.spec import Spec
from regreport.stats.analyses.effects import parent_slopes
from regreport.stats.analyses.fit import fit
from regreport.stats.analyses.importance import importance
from regreport.stats.prepare.reduction import reduce

SEVERAL_POINTS = 0.03
"""A change of this much in a share, in R² or in the base is one that a client would notice."""
_CLEAR_P, _CLEAR_T = 0.02, 3.0
_MOST_EXACT, _MOST_SHARED = 14, 60
"""Past these numbers of terms, a trial samples the shares, and then does without them."""
_MOST_TRIED = 30
_UNTRIED = ("where", "by", "wave", "period", "missing", "labels", "reference", "intercept")
"""Options that a trial leaves at their defaults: they are slow, or may not fit a rival reading."""
_PLACES = (
    *("first", "second", "third", "fourth", "fifth", "sixth"),
    *("seventh", "eighth", "ninth", "tenth", "eleventh", "twelfth"),
)


@dataclass(frozen=True)
class Trial:
    """What a client would be told under one reading."""

    cases: int
    r2: float
    shares: Mapping[str, float]
    """By term. Empty if there are too many terms to share out quickly."""
    clear: frozenset[str]
    """The terms with a clear link."""
    coefficients: pd.DataFrame

    @property
    def leader(self) -> str | None:
        return max(self.clear & self.shares.keys(), key=self.shares.__getitem__, default=None)

    def differs_from(self, other: "Trial") -> bool:
        clear = self.clear | other.clear
        moves = [abs(self.shares.get(name, 0) - other.shares.get(name, 0)) for name in clear]
        return (
            abs(self.cases - other.cases) > max(SEVERAL_POINTS * self.cases, 2)
            or max(moves, default=0) >= SEVERAL_POINTS
            or (bool(clear) and abs(self.r2 - other.r2) >= SEVERAL_POINTS)
            or self._slopes_differ(other)
        )

    def _slopes_differ(self, other: "Trial") -> bool:
        """By more than two standard errors and a quarter of their size, as a change of sign is."""
        ours, theirs = self.coefficients.align(other.coefficients, join="inner", axis=0)
        change = (ours["estimate"] - theirs["estimate"]).abs()
        error = ours["std_error"].clip(lower=theirs["std_error"])
        size = ours["estimate"].abs().clip(lower=theirs["estimate"].abs())
        clear = ours["t"].abs().clip(lower=theirs["t"].abs()) > _CLEAR_T
        return bool((clear & (change > 2 * error) & (change > size / 4)).any())

    def described(self, names: Sequence[str], sampled: bool) -> str:
        shares = [
            f"{name!r} {'leads with' if name == self.leader else 'has'} {self.shares[name]:.0%}"
            for name in dict.fromkeys([self.leader or "", *names])
            if name in self.shares
        ]
        cases = f"{self.cases:,} {'sampled ' * sampled}cases"
        return ", ".join([*shares, f"R² is {max(self.r2, 0):.2f} on {cases}"])


def settled_design(dataset: Dataset, spec: Spec, parent: Parent | None = None) -> Design:
    """The design under the likeliest readings, unless a rival would change the results."""
    codebook = read_codebook(dataset, spec, parent.codebook if parent else None)
    sample, unweighted = codebook.scan.sample, spec.weights is False
    try:
        design = build_design(codebook, parent)
    except RegreportError:
        _ask_if_it_matters(codebook, sample, unweighted)  # a wrong guess may be the cause
        raise
    if codebook.guesses:
        _ask_if_it_matters(codebook, design.sound_sample(), unweighted)
    return design


def _ask_if_it_matters(codebook: Codebook, sample: RowSample, unweighted: bool) -> None:
    if codebook.guesses and (questions := _open_questions(codebook, sample, unweighted)):
        raise AmbiguousDataError(questions) from None


def _open_questions(codebook: Codebook, sample: RowSample, unweighted: bool) -> list[Question]:
    """All that one rerun must settle, since the answer to one may make another matter."""
    guesses, spec = codebook.guesses, _for_sample(codebook, unweighted)
    taken = [guess.question.choices[0] for guess in guesses]
    first = _outcome(sample, spec, taken)
    if codebook.spec.missing == "impute" and not (first and 2 * first.cases > len(sample.frame)):
        spec = spec.replace(missing="impute")  # it is slower, so it is done only where it must be
        first = _outcome(sample, spec, taken)
    sampled = len(codebook.scan.sample.frame) < codebook.entries[spec.response].answers.profile.rows
    asked: dict[int, Question] = {}
    while True:
        for place, guess in enumerate(guesses):
            rival_outcome = partial(_outcome_with, sample, spec, taken, place)
            known = first if place < _MOST_TRIED else None
            if place not in asked and (question := _question(guess, known, rival_outcome, sampled)):
                asked[place] = question
        likeliest = [asked[n].choices[0] if n in asked else own for n, own in enumerate(taken)]
        if likeliest == taken or (first := _outcome(sample, spec, likeliest)) is None:
            return [asked[place] for place in sorted(asked)]
        taken = likeliest


def _question(
    guess: Guess, first: Trial | None, outcome_of: Callable[[Choice], Trial | None], sampled: bool
) -> Question | None:
    """None if no rival changes the `first` outcome, which is that of the reading taken."""
    taken, *rivals = choices = list(guess.question.choices)
    if guess.rival_is_likelier:
        choices.insert(0, choices.pop(1))
    if first is None or not rivals:
        return Question(guess.question.text, tuple(choices))
    for rival in rivals[-1:] if guess.must_ask else rivals:
        second = outcome_of(rival)
        if second is None or guess.must_ask or first.differs_from(second):
            outcomes = {choices.index(taken): first, choices.index(rival): second}
            return Question(_with_outcomes(guess.question.text, outcomes, sampled), tuple(choices))
    return None


def _outcome_with(
    sample: Dataset, spec: Spec, taken: Sequence[Choice], place: int, rival: Choice
) -> Trial | None:
    return _outcome(sample, spec, [*taken[:place], *taken[place + 1 :], rival])


def _with_outcomes(text: str, outcomes: Mapping[int, Trial | None], sampled: bool) -> str:
    """`outcomes` are by the place of their choice. Each names the term whose share moves most."""
    first, second = outcomes.values()
    if first is None or second is None:
        return text
    moved = max(
        first.shares.keys() | second.shares.keys(),
        key=lambda name: (abs(first.shares.get(name, 0) - second.shares.get(name, 0)), name),
        default="",
    )
    said = (
        f"With the {_PLACES[place]} choice, {outcome.described([moved], sampled)}."
        for place, outcome in sorted(zip(outcomes, (first, second), strict=True))
    )
    return " ".join([text, *said])


def _for_sample(codebook: Codebook, unweighted: bool) -> Spec:
    """The options of a trial. Its rows have passed the filter, and only the columns in use vary."""
    spec = codebook.spec
    # Naming the predictors keeps out what the whole data showed to be unusable.
    predictors = [name for name in codebook.entries if name != spec.response]
    pairs = [pair for pair in spec.interactions if set(pair) <= codebook.entries.keys()]
    lost = {interaction_name(pair) for pair in spec.interactions if pair not in pairs}
    return spec.replace(
        **{name: Spec.model_fields[name].default for name in _UNTRIED},
        family="linear",  # it is the quickest, and takes any reading of the response
        predictors=predictors,
        interactions=pairs,
        include=[name for name in spec.include if name not in lost],
        weights=spec.weights or (False if unweighted else None),
        # The sample has no neighbouring rows, and may have too few in each stratum.
        errors="robust" if spec.errors == "newey_west" else spec.errors,
        strata=spec.strata if spec.cluster else None,
    )


def _outcome(sample: Dataset, spec: Spec, choices: Sequence[Choice]) -> Trial | None:
    """None if the analysis cannot be run in this way on the sample."""
    try:
        spec = fold(_chosen, choices, spec)
        codebook = read_codebook(sample, spec, trial=True)
        problem = reduce(build_design(codebook))
        fitted = fit(problem, problem.names, True)
        shares = {}
        if len(problem.terms) <= _MOST_SHARED and not problem.forced.all():
            result = importance(problem, None, len(problem.columns) <= _MOST_EXACT)
            shares = result.table[f"{result.measure}_share"].to_dict()
        tests = fitted.term_tests
    except RegreportError:
        return None
    clear = frozenset(tests.index[tests["p_holm"] < _CLEAR_P])
    slopes = fitted.table.iloc[1:].copy()
    slopes.update(parent_slopes(problem))
    return Trial(problem.sampling.cases, fitted.criteria["adj_r2"], shares, clear, slopes)


def _chosen(spec: Spec, choice: Choice) -> Spec:
    """A column that was left out, and that the choice reads as numbers, becomes a predictor."""
    options = dict(choice.options)
    options.pop("predictors", None)
    added = [
        name for name in options.get("numeric", ()) if "*" not in name and name != spec.response
    ]
    return spec.merged(options | {"predictors": added})
