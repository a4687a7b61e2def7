"""Simulated surveys, clean and with one fault planted, and what each should give."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

import regreport as rr
from regreport.data.dataset import Column
from tests.data.coding_helpers import Blocks

WORDINGS = {
    4: [
        ["Not at all useful", "Not very useful", "Somewhat useful", "Very useful"],
        ["Pas du tout d'accord", "Plutôt pas d'accord", "Plutôt d'accord", "Tout à fait d'accord"],
        ["Per niente", "Poco", "Abbastanza", "Molto"],
    ],
    5: [
        ["Very poor", "Poor", "Fair", "Good", "Excellent"],
        ["Nie", "Selten", "Manchmal", "Oft", "Immer"],
        ["Muy malo", "Malo", "Regular", "Bueno", "Muy bueno"],
        ["Discordo totalmente", "Discordo", "Neutro", "Concordo", "Concordo totalmente"],
        ["Zeer ontevreden", "Ontevreden", "Neutraal", "Tevreden", "Zeer tevreden"],
    ],
    7: [
        [
            *("Strongly disagree", "Disagree", "Somewhat disagree", "Neither agree nor disagree"),
            *("Somewhat agree", "Agree", "Strongly agree"),
        ]
    ],
}


@dataclass
class Survey:
    data: pd.DataFrame
    """As the analysis gets it."""
    clean: pd.DataFrame
    """The same with every non-answer empty, every score a number and every category text."""
    items: list
    low: int
    high: int
    labels: dict = field(default_factory=dict)
    weights: str | None = None

    def analysis(self):
        columns = (Column(name, value_labels=own) for name, own in self.labels.items())
        return rr.Analysis(Blocks([self.data], *columns) if self.labels else self.data, "y")

    def r2(self):
        """By NumPy alone."""
        frame = self.clean.dropna()
        root = np.sqrt(frame[self.weights].to_numpy()) if self.weights else np.ones(len(frame))
        x = pd.get_dummies(frame.drop(columns=["y", *filter(None, [self.weights])]))
        x, y = np.column_stack([root, x.to_numpy(float) * root[:, None]]), frame.y.to_numpy(float)
        error = y * root - x @ np.linalg.lstsq(x, y * root)[0]
        return 1 - error @ error / np.sum((root * (y - np.average(y, weights=root**2))) ** 2)


def rated(feeling, low, high, rng):
    span = high - low
    points = low + span * (rng.uniform(0.5, 0.72) + rng.uniform(0.2, 0.3) * feeling)
    return points.round().clip(low, high)


def clean_survey(rng, rows=None, scales=((1, 4), (1, 5), (1, 5), (1, 7), (0, 10), (1, 10))):
    """A battery, a response, and some of the background columns that surveys have."""
    rows = rows or int(rng.choice([60, 150, 400, 1000, 2500]))
    low, high = scales[rng.integers(len(scales))]
    halo, goodwill = rng.uniform(0.35, 0.8), rng.normal(size=rows)
    items = [f"item{letter}" for letter in "abcdefghijkl"[: rng.integers(4, 13)]]
    data = pd.DataFrame(
        {
            name: rated(
                halo * goodwill + (1 - halo**2) ** 0.5 * rng.normal(size=rows), low, high, rng
            )
            for name in items
        }
    )
    background = {
        "age": rng.normal(45, 15, rows).clip(18, 92).round(),
        "spend": rng.lognormal(4, 1, rows).round(rng.choice([0, 2])),
        "calls": rng.poisson(rng.uniform(0.3, 4), rows),
        "trips": rng.negative_binomial(1, 0.15, rows),
        "band": rng.choice(np.arange(1, 7), rows, p=[0.1, 0.2, 0.25, 0.2, 0.15, 0.1]),
        "member": rng.integers(0, 2, rows),
        "warmth": (rng.beta(3, 2, rows) * 100).round(),
        "change": rng.normal(0, 2, rows).round(),
    }
    data = data.assign(**{n: v.astype(float) for n, v in background.items() if rng.random() < 0.35})
    slopes = np.append([0.5, 0.3, 0.2], rng.uniform(-0.05, 0.15, data.shape[1] - 3))
    liking = ((data - data.mean()) / data.std()) @ slopes
    liking = liking + rng.uniform(0.6, 1.3) * liking.std() * rng.normal(size=rows)
    ends = [(low, high), (0, 10), (1, 10), (1, 5), (1, 7)][rng.integers(5)]
    data["y"] = rated(liking / liking.std(), *ends, rng)
    if rng.random() < 0.5:
        data["area"] = rng.choice(["Coast", "Hills", "Town", "Valley"], rows)
    clean = data.copy()
    if rng.random() < 0.3:
        data["weight"] = rng.lognormal(-0.08, 0.4, rows)
    return Survey(data, clean, items, low, high)


def made_up_words(rng, count):
    syllables = [a + b for a in "bdgklmprtvz" for b in "aeiou"]
    return ["".join(rng.choice(syllables, 4)).capitalize() for _ in range(count)]


def some_rows(survey, rng, shares=(0.005, 0.02, 0.06, 0.15)):
    rows = len(survey.data)
    return rng.choice(rows, max(int(rows * rng.choice(shares)), 3), replace=False)


def some_items(survey, rng):
    return survey.items if rng.random() < 0.4 else [rng.choice(survey.items[:3])]


def spoil(survey, column, rows, codes, rng):
    if isinstance(codes[0], str):
        survey.data[column] = survey.data[column].astype(object)
    survey.data.loc[rows, column] = rng.choice(codes, len(rows))
    survey.clean.loc[rows, column] = np.nan


def far_codes(survey, rng):
    pools = [[99], [97, 98, 99], [-1], [-9, -8, -7, -2], [999], [-99], [55], [88, -3], [42, 43]]
    codes = [*pools, [9], [8, 9]][rng.integers(len(pools) + 2 * (survey.high < 7))]
    for column in ["y"] if rng.random() < 0.2 and codes[0] > 10 else some_items(survey, rng):
        spoil(survey, column, some_rows(survey, rng, (0.005, 0.02, 0.06)), codes, rng)


def code_among_amounts(survey, rng):
    rows = len(survey.data)
    amounts, codes = [
        (rng.integers(18, 85, rows), [[999], [998, 999], [-1], [555], [-9, -7], [777]]),
        (rng.integers(0, 101, rows), [[998], [-1], [999, 997], [-99], [250]]),
        (rng.lognormal(10, 0.5, rows).round(), [[9999999], [-9], [999998], [-1, -2]]),
        (rng.normal(170, 9, rows).round(1), [[999.9], [0], [-999], [999]]),
    ][rng.integers(4)]
    effect = rng.choice([0, 1]) * (amounts - amounts.mean()) / amounts.std()
    for frame in (survey.data, survey.clean):
        frame["amount"], frame["y"] = amounts.astype(float), frame.y + effect
    spoil(
        survey,
        "amount",
        some_rows(survey, rng, (0.02, 0.06, 0.15)),
        codes[rng.integers(len(codes))],
        rng,
    )


def adjoining_code(survey, rng):
    code = rng.choice([0, survey.high + 1]) if survey.low else 11
    for column in some_items(survey, rng):
        spoil(survey, column, some_rows(survey, rng, (0.06, 0.12)), [code], rng)


def labelled_codes(survey, rng):
    points = range(survey.low, survey.high + 1)
    *words, gap = made_up_words(rng, len(points) + 1)
    labels = dict(zip(map(float, points), words, strict=True))
    if rng.random() < 0.5:
        labels = {code: labels[code] for code in (survey.low, survey.high)}
    code = float(rng.choice([99, -1, 98, survey.high + 1, *[9] * (survey.high < 8)]))
    survey.labels = dict.fromkeys(survey.items, labels | {code: gap})
    for column in some_items(survey, rng):
        spoil(survey, column, some_rows(survey, rng, (0.04, 0.08)), [code], rng)


def reworded(survey, words):
    for name in survey.items:
        survey.data[name] = np.array(words)[survey.data[name].astype(int) - survey.low]


def known_words(survey, rng):
    wordings = WORDINGS[survey.high]
    reworded(survey, wordings[rng.integers(len(wordings))])
    gap = rng.choice(["No sabe", "Keine Angabe", "Weet niet", *made_up_words(rng, 2)])
    for column in some_items(survey, rng):
        spoil(survey, column, some_rows(survey, rng, (0.02, 0.08)), [str(gap)], rng)


def numbered_words(survey, rng):
    points = range(survey.low, survey.high + 1)
    form = rng.choice(["({}) {}", "{}) {}", "{} - {}", "[{}] {}", "{1} ({0})", "{}={}"])
    words = made_up_words(rng, len(points))
    texts = [form.format(*pair) for pair in zip(points, words, strict=True)]
    if rng.random() < 0.6:
        texts[1:-1] = map(rng.choice(["({})", "{}"]).format, points[1:-1])
    reworded(survey, texts)


def worded_ends(survey, rng):
    ends = [
        ("Not at all likely", "Extremely likely"),
        ("Muito ruim", "Excelente"),
        made_up_words(rng, 2),
    ]
    worst, best = ends[rng.integers(3)]
    reworded(survey, [worst, *map(str, range(survey.low + 1, survey.high)), best])


def made_up_language(survey, rng):
    *words, gap = made_up_words(rng, survey.high - survey.low + 2)
    reworded(survey, words)
    for column in survey.items if rng.random() < 0.3 else ():
        spoil(survey, column, some_rows(survey, rng, (0.06,)), [gap], rng)


def numbered_categories(survey, rng):
    codes = [np.arange(1, rng.integers(5, 13)), rng.choice(np.arange(10_000, 99_999), 20, False)]
    codes = codes[rng.integers(2)]
    place = rng.integers(len(codes), size=len(survey.data))
    effects = rng.permutation(np.resize([1.0, -1.0, 0.0], len(codes)))
    effects[:3] = [-1, 1, -1]
    name = rng.choice(["region", "postcode", *made_up_words(rng, 2)])
    for frame in (survey.data, survey.clean):
        frame["y"] = frame.y + 0.5 * frame.y.std() * effects[place]
    survey.data[name], survey.clean[name] = codes[place], codes[place].astype(str)


def unused_weights(survey, rng):
    rows, name = len(survey.data), rng.choice(["wgt", "Gewicht", "final_weight", "peso"])
    heavy = rng.random(rows) < 0.25
    weights = np.where(heavy, 3.1, 0.3) * rng.uniform(0.8, 1.2, rows) * rng.choice([1, 850])
    survey.data = survey.data.drop(columns="weight", errors="ignore")
    last = survey.data[survey.items[-1]]
    for frame in (survey.data, survey.clean):
        frame["y"] = frame.y + 1.5 * frame.y.std() * heavy * (last - last.mean()) / last.std()
        frame[name] = weights
    survey.weights = name


SHORT, WORDED = ((1, 4), (1, 5), (1, 7)), ((1, 4), (1, 5), (1, 5), (1, 7))
FAULTS = {
    far_codes: {},
    code_among_amounts: {},
    adjoining_code: {"scales": ((1, 5), (1, 7), (0, 10))},
    labelled_codes: {},
    known_words: {"scales": WORDED},
    numbered_words: {},
    worded_ends: {},
    made_up_language: {"scales": SHORT},
    numbered_categories: {},
    unused_weights: {},
}


def planted(fault, seed):
    rng = np.random.default_rng(seed)
    survey = clean_survey(rng, int(rng.choice([400, 1000])), **FAULTS[fault])
    fault(survey, rng)
    return survey


def outcomes(analysis):
    """R² as it stands or, if the run asks, after one rerun with the nth choice of each question."""
    try:
        yield analysis.fit().criteria["r2"]
    except rr.AmbiguousDataError as error:
        for turn in range(max(len(question.choices) for question in error.questions)):
            spec = analysis.spec
            for question in error.questions:
                spec = spec.merged(question.choices[min(turn, len(question.choices) - 1)].options)
            try:
                yield rr.Analysis.from_spec(spec, analysis.dataset).fit().criteria["r2"]
            except rr.AmbiguousDataError:
                raise
            except rr.RegreportError:  # a wrong choice may leave too few rows
                continue


def is_read_right(survey):
    want = survey.r2()
    return any(abs(got - want) < 1e-9 for got in outcomes(survey.analysis()))
