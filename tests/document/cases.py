"""Analyses at the edges, and the words of a document."""

import re
from functools import cache

import numpy as np
import pandas as pd

import regreport as rr
from regreport.document.blocks import Callout, Figure, Heading, KeyFigures, Table, Text
from regreport.render.text import plain

STEM = (
    "Thinking about your most recent visit to one of our branches, and taking everything into "
    "account, how satisfied or dissatisfied were you with each of the following"
)
AGREE = {1: "Strongly agree", 2: "Agree", 3: "Neither", 4: "Disagree", 5: "Strongly disagree"}
MEASURES = {
    "Theil bits": "theil_bits",
    "Theil share": "theil_share",
    "Adjusted Theil share": "theil_adjusted_share",
    "Kruskal weight": "kruskal",
    "LMG": "lmg",
    "LMG share": "lmg_share",
}


def linear(slopes, n=300, seed=0, noise=1.0):
    random = np.random.default_rng(seed)
    x = random.standard_normal((n, len(slopes)))
    frame = pd.DataFrame(x, columns=[f"x{i + 1}" for i in range(len(slopes))])
    return frame.assign(y=x @ np.array(slopes, float) + noise * random.standard_normal(n))


def ratings(slopes, n=400, seed=0, means=3.0):
    """Independent 1-5 ratings, and a 1-5 response."""
    random = np.random.default_rng(seed)
    x = (means + random.standard_normal((n, len(slopes)))).round().clip(1, 5)
    liking = 3 + (x - x.mean(axis=0)) @ np.array(slopes, float) + 0.5 * random.standard_normal(n)
    frame = pd.DataFrame(x, columns=[f"x{i + 1}" for i in range(len(slopes))])
    return frame.assign(y=liking.round().clip(1, 5))


def yes_no(slopes, above=0.0, **options):
    return linear(slopes, **options).assign(y=lambda f: 1 * (f["y"] > above))


def analysis(frame, **options):
    return rr.Analysis(frame, "y", **{"resamples": 100} | options)


def survey(**options):
    return rr.demo().replace(**{"resamples": 100} | options)


def long_labels(count=50):
    labels = {f"x{i + 1}": f"{STEM}: aspect no. {i + 1}" for i in range(count)}
    slopes = 0.5 / np.arange(1, count + 1)
    return analysis(ratings(slopes, n=1000), labels=labels, resamples=20)


def wide_factor():
    frame = linear([0.4, 0.25])
    frame["shop"] = np.random.default_rng(1).permutation([f"s{i % 50}" for i in range(len(frame))])
    return analysis(frame, predictors=["x1", "x2", "shop"], categorical="shop")


def categories():
    frame = linear([0.3])
    frame["kind"] = np.resize(["a", "b", "c"], len(frame))
    frame["y"] += frame["kind"].map({"a": 0, "b": 2, "c": -1})
    return analysis(frame)


def gaps():
    frame = linear([1, 0.5, 0])
    return frame.assign(x2=frame["x2"].mask(np.arange(len(frame)) % 3 == 0))


def thin_segments():
    frame = linear([1, 0.5, 0])
    frame["part"] = ["big"] * 200 + ["noise"] * 90 + ["tiny"] * 10
    frame.loc[200:, "y"] = np.random.default_rng(3).standard_normal(100)
    return analysis(frame, by="part")


EDGES = {
    "demo": survey,
    "one predictor": lambda: analysis(linear([1])),
    "one idle predictor": lambda: analysis(linear([0])),
    "two predictors": lambda: analysis(linear([1, 0.3])),
    "level predictors": lambda: analysis(linear([0.5] * 4)),
    "noise": lambda: analysis(linear([0] * 6)),
    "exact fit": lambda: analysis(linear([1, 2, 0], noise=0)),
    "nearly exact": lambda: rr.Analysis(rr.datasets.beal(n=200), "y", resamples=50),
    "wider than long": lambda: analysis(linear([3] + [0] * 14, n=10)),
    "five rows": lambda: analysis(linear([9, 0], n=5)),
    "binary": lambda: analysis(yes_no([1, -0.5, 0]), family="linear"),
    "all negative": lambda: analysis(ratings([-0.6, -0.4, -0.1], means=[2.5, 3.5, 3])),
    "forced": lambda: analysis(linear([1, 0.6, 0.3, 0]), include="x1"),
    "forced and noise": lambda: analysis(linear([2, 0, 0]), include="x1"),
    "forced and one": lambda: analysis(linear([1, 0.5]), include="x1"),
    "all forced": lambda: analysis(linear([1, 0.5]), include=["x1", "x2"]),
    "no intercept": lambda: analysis(linear([1, 0.5, 0]), intercept=False),
    "no intercept, noise": lambda: analysis(linear([0, 0]), intercept=False),
    "both intercepts": lambda: analysis(linear([1, 0.5, 0]), intercept="both"),
    "matrix": lambda: rr.Analysis.from_correlation(linear([1, -0.5, 0]).corr(), "y", 300),
    "no resampling": lambda: survey(resamples=0, by="region"),
    "duplicate": lambda: analysis(linear([1, 0.5]).assign(x3=lambda f: 2 * f["x1"], x4=1.0)),
    "collinear": lambda: analysis(linear([1, 0.02]).assign(x2=lambda f: f["x1"] + 0.03 * f["x2"])),
    "categories": categories,
    "wide factor": wide_factor,
    "groups": lambda: analysis(ratings([0.4, 0.3, 0.2, 0.1, 0]), groups={"pair": ["x1", "x2"]}),
    "listwise": lambda: analysis(gaps()),
    "imputed": lambda: analysis(gaps(), missing="impute"),
    "weighted": lambda: survey(weights="weight", where={"wave": ["2025 Q1", "2025 Q2"]}),
    "frequencies": lambda: analysis(
        linear([1, 0.5]).assign(f=2), weights="f", weight_kind="frequency"
    ),
    "three clusters": lambda: analysis(
        linear([1, 0.5, 0]).assign(c=lambda f: f.index % 3),
        cluster="c",
        report={"min_base": 3},
    ),
    "segments": lambda: survey(by="region"),
    "many segments": lambda: analysis(
        linear([1, 0.6], n=420).assign(part=lambda f: f.index % 7), by="part"
    ),
    "thin segments": thin_segments,
    "one driver by segment": lambda: analysis(
        linear([1]).assign(part=lambda f: f.index % 2), by="part"
    ),
}


@cache
def edge(name):
    return EDGES[name]()


@cache
def document(name):
    return edge(name).report().document


def section(document, name):
    return next(section for section in document.sections if section.name == name)


def blocks(section, kind):
    return [block for block in section.blocks if isinstance(block, kind)]


def table(section, title):
    """As a frame of the cells' values, under their headings."""
    found = next(block for block in blocks(section, Table) if block.title.startswith(title))
    frame = pd.DataFrame([[cell.value for cell in row] for row in found.rows], columns=found.header)
    return frame.set_index(found.header[0]) if found.stub else frame


def sentences(block):
    """A block's prose, without its cells."""
    if isinstance(block, Text | Callout | KeyFigures | Heading):
        return [" ".join(plain([block]).split())]
    own = [block.finding, block.title, block.note]
    if isinstance(block, Figure):
        own += [block.base, block.alt, *getattr(block.chart, "legend", {}).values()]
    return [words for words in own if words]


def words(*sections):
    lines = []
    for section in sections:
        lines += [section.headline or section.title]
        lines += [line for block in section.blocks for line in sentences(block)]
    return "\n".join(lines)


FRONT = ["findings", "priorities"]


def front(frame, **options):
    return analysis(frame, **options).report(sections=FRONT).document


def bars(report):
    return {bar.label: bar for bar in blocks(report.sections[0], Figure)[0].chart.bars}


def priority_map(report):
    return blocks(section(report, "priorities"), Figure)[0].chart


def only(name, frame, **options):
    return analysis(frame, **options).report(sections=name).document.sections[0]


SLIPS = re.compile(
    r"\b(nan|NaN|None\b(?! of)|inf|True|False)\b|[{}]|  | [,.;:](\s|$)|\.\.|,,|“”|\(\)"
    r"|\b(one|1) (terms|drivers|predictors|cases|others|methods|steps)\b"
    r"|\b(two|three|four|\d\d+) (term|driver|predictor|case|other|method|step)\b(?! driver)"
    r"|\b(the the|all one|of the one)\b"
    r"|\.table|resamples ?=|by include|\. (Set|Use|Supply|Leave|Choose) "
)
