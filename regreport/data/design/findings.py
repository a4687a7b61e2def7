"""What a reader should know about the data's gaps, segments and categories."""

from collections.abc import Iterator, Mapping

import numpy as np

from regreport.arrays import Bools, Floats
from regreport.data.coding.cells import plain
from regreport.data.coding.codebook import Codebook
from regreport.data.coding.roles import EMPTY, HARDLY_ANSWERED
from regreport.data.design.attrition import MISSING_PREDICTOR, Attrition
from regreport.data.phrases import Sentence, Several, counted, listed
from regreport.data.terms import Finding, Variable, mentions

_HEAVY_LOSS = 0.2
_TINY_CASES, _TINY_SHARE = 10, 0.05


def find(
    codebook: Codebook, modelled: Mapping[str, Variable], attrition: Attrition
) -> Iterator[Finding]:
    """`modelled` holds the response and the predictors."""
    spec, variables = codebook.spec, dict(modelled)
    y = variables.pop(spec.response)
    yield from _lost_rows(y, variables, attrition)
    if spec.missing == "impute":
        yield from _mostly_imputed(variables, attrition)
    if spec.family == "linear" and y.scale and y.scale.binary:
        outcome = f"“{y.scale.high_label}”" if y.scale.high_label else f"a {plain(y.scale.high)}"
        yield Finding(
            "binary_response",
            "warning",
            Sentence(
                "{y} has two values, so the model is linear in the probability of {outcome}. A "
                "coefficient is a change in that probability, and a prediction can be out of "
                "range.",
                y=y.mention,
                outcome=outcome,
            ),
            (y.name,),
            "Set family='logistic' for a model whose predictions stay in range.",
            options={"family": "logistic"},
        )
    yield from _inferred_codes(codebook, modelled)
    yield from _guesses(codebook, modelled)
    for name, variable in variables.items():
        if variable.levels:
            yield from _tiny_categories(variable, attrition.levels[name])
    if attrition.truncated:
        yield Finding(
            "fractional_frequencies",
            "warning",
            f"The frequency is not a whole number in {counted(attrition.truncated, 'row')}. It was "
            "rounded down, as SAS's FREQ does, and a row below 1 was dropped.",
            (spec.weights or "",),
            'Survey weights need weight_kind="sampling".',
        )


def _lost_rows(
    y: Variable, variables: Mapping[str, Variable], attrition: Attrition
) -> Iterator[Finding]:
    usable, unanswered = attrition.usable, attrition.gaps_when_usable.get(y.name, 0)
    if unanswered > usable:
        yield Finding(
            "missing_response",
            "warning",
            Sentence(
                "{y} is missing in {unanswered:,} of {rows:,} rows. The results describe only "
                "those who answered it.",
                y=y.mention,
                unanswered=unanswered,
                rows=usable + unanswered,
            ),
            (y.name,),
        )
    lost = int(np.sum(attrition.dropped.get(MISSING_PREDICTOR, 0)))
    if lost > _HEAVY_LOSS * usable:
        costs = attrition.costliest
        most = max(costs.values())
        costly = [name for name, rows in costs.items() if 4 * rows >= most][:3]
        gaps = [
            Sentence("{x} (missing in {rows:,})", x=variables[name].mention, rows=costs[name])
            for name in costly
        ]
        rows = "otherwise usable rows" if usable < attrition.rows.sum() else "rows"
        yield Finding(
            "listwise_loss",
            "warning",
            Sentence(
                "Only {kept:,} of {usable:,} {rows} have an answer for every predictor, and the "
                "results rest on those. {gaps} cost the most rows.",
                kept=usable - lost,
                usable=usable,
                rows=rows,
                gaps=Several(gaps),
            ),
            tuple(costly),
            'To keep more rows, leave out the costliest predictors or set missing="impute".',
            options={"missing": "impute"},
        )


def _mostly_imputed(variables: Mapping[str, Variable], attrition: Attrition) -> Iterator[Finding]:
    names = [
        n
        for n, rows in attrition.costliest.items()
        if n in variables and 2 * rows > attrition.usable
    ]
    if names:
        yield Finding(
            "mostly_imputed",
            "warning",
            Sentence(
                "More than half of the answers to {names} are imputed. Their results assume that "
                "those who did not answer would have answered like similar respondents who did.",
                names=mentions([variables[name] for name in names], 3),
            ),
            tuple(names),
        )


def _guesses(codebook: Codebook, variables: Mapping[str, Variable]) -> Iterator[Finding]:
    """Readings that were taken because their rivals give much the same results."""
    for guess in codebook.guesses:
        named = [variables.get(name) or Variable(name, name) for name in guess.columns]
        taken, *rivals = guess.question.choices
        yield Finding(
            "guess",
            "note",
            Sentence(
                "{names} could be read in more than one way, with much the same results. The "
                "likeliest reading was taken: {reading}.",
                names=mentions(named, 3),
                reading=taken.label,
            ),
            guess.columns,
            " ".join(f"{rival.label}: {rival.keywords}." for rival in rivals),
        )


def _inferred_codes(codebook: Codebook, variables: Mapping[str, Variable]) -> Iterator[Finding]:
    """Codes that neither the file nor the user declared, but that are clearly no answers."""
    alike: dict[str, list[tuple[Variable, int]]] = {}
    for name, variable in variables.items():
        answers = codebook.entries[name].answers
        for code, rows in answers.set_aside.items():
            if answers.inferred.get(code) == "data":
                alike.setdefault(answers.shown(code), []).append((variable, rows))
    for shown, places in alike.items():
        own = [variable for variable, _ in places]
        yield Finding(
            "missing_code",
            "note",
            Sentence(
                "In {names}, {code} was read as missing ({answers}).",
                code=shown,
                names=mentions(own, 3),
                answers=counted(sum(rows for _, rows in places), "answer"),
            ),
            tuple(variable.name for variable in own),
        )


def are_tiny(cases: Floats) -> Bools:
    """Which of a variable's categories have too few cases to estimate anything from."""
    return (cases < min(_TINY_CASES, _TINY_SHARE * cases.sum())) | (cases == 1)


def _tiny_categories(variable: Variable, cases: Floats) -> Iterator[Finding]:
    tiny = [
        f"{level} ({counted(int(count), 'case')})"
        for level, count, is_tiny in zip(variable.levels, cases, are_tiny(cases), strict=True)
        if is_tiny
    ]
    if tiny:
        yield Finding(
            "tiny_category",
            "note",
            Sentence(
                "{x} has very few cases in {levels}, so estimates for {those} are unreliable.",
                x=variable.mention,
                levels=Several(tiny),
                those="that category" if len(tiny) == 1 else "those categories",
            ),
            (variable.name,),
            "Categories can be merged with the option recode.",
        )


def find_left_out(labels: Mapping[str, str], left_out: Mapping[str, str]) -> Iterator[Finding]:
    """Findings on the left-out columns in `labels`, which a reader would expect to see."""
    for reason in dict.fromkeys(left_out[name] for name in labels):
        names = tuple(name for name in labels if left_out[name] == reason)
        one = len(names) == 1
        subject = f"{listed([f'“{labels[name]}”' for name in names])} {'was' if one else 'were'}"
        if reason == HARDLY_ANSWERED:
            text = f"{subject} left out, because hardly anyone answered {'it' if one else 'them'}."
            yield Finding("hardly_answered", "warning", text, names)
        elif reason == EMPTY:
            text = f"{subject} left out, because nobody answered {'it' if one else 'them'}."
            yield Finding("empty_predictor", "serious", text, names)
        else:
            text = f"{subject} left out as unusable ({reason})."
            advice = "To read such a column as categories, name it in the option categorical."
            yield Finding("unusable_predictor", "warning", text, names, advice)
