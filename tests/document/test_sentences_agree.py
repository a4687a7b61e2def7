"""On random simulated surveys, what the front pages say is what the tables show."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

import regreport as rr
from regreport.document.blocks import Figure, KeyFigures
from tests.document.cases import blocks, table, words

SEEDS = range(24)
NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
LIST = r"(?:“[^”]+”(?:, | and )?)+(?:\w+ others?)?"


@cache
def study(seed):
    random = np.random.default_rng(seed)
    count, n = random.choice([3, 4, 6, 9, 12]), random.choice([240, 600, 1500])
    x = (random.uniform(2.6, 3.6, count) + random.normal(size=(n, count))).round().clip(1, 5)
    slopes = random.choice([0, 0, 0.2, 0.4, 0.7], count) * random.choice([1, 1, -1], count)
    frame = pd.DataFrame(x, columns=[f"item {letter}" for letter in "abcdefghijkl"[:count]])
    y, options = x @ slopes + random.normal(size=n), {"resamples": 60}
    if seed % 2:
        frame["plan"] = random.choice(["Basic", "Plus", "Max"], n)
        y += random.choice([0, 1]) * frame["plan"].map({"Basic": 0, "Plus": 0.6, "Max": 1.4})
    if seed % 3 == 0:
        frame["area"], options["by"] = random.choice(["Hill", "Port", "Vale"], n), "area"
        shifts = random.choice([0, 0.9], count) * (slopes == 0) * (seed % 9 > 0)
        y += (frame["area"] == "Port") * ((x - x.mean(axis=0)) @ shifts)
    if seed % 4 == 1:
        frame["w"], options["weights"] = random.lognormal(0, 0.4, n), "w"
    if seed % 5 == 2:
        options["good_end"] = {"item a": "low"}
    analysis = rr.Analysis(frame.assign(y=y), "y", **options)
    report = analysis.report(sections=["findings", "priorities", "segments"]).document
    return frame, analysis, {section.name: section for section in report.sections}


def drivers(analysis):
    """From the analyst's tables, by rank: share, clear and direction as the good ends read."""
    result, fit = analysis.importance(), analysis.fit()
    turned = [-1 if analysis.spec.good_end.get(name) == "low" else 1 for name in result.table.index]
    signs = result.table["direction"].map({"positive": 1, "negative": -1, "unclear": 0}) * turned
    clear = (fit.term_tests["p_holm"] < 0.05) & (fit.anova["p"].iloc[0] < 0.05)
    columns = {"share": result.table[f"{result.measure}_share"], "clear": clear, "sign": signs}
    return pd.DataFrame(columns).sort_values("share", ascending=False)


def value(word):
    return NUMBERS.index(word.lower()) if word.isalpha() else int(word.replace(",", ""))


def assert_lists(listing, expected):
    """The names are among those expected, and "three others" counts the rest."""
    named, rest = re.findall(r"“([^”]+)”", listing), re.search(r"(\w+) others?$", listing)
    assert set(named) <= set(expected)
    assert len(set(named)) + (value(rest[1]) if rest else 0) == len(expected)


def assert_percent(shown, fraction):
    assert abs(100 * fraction - int(shown)) <= 0.5


@pytest.mark.parametrize("seed", SEEDS)
def test_the_findings_agree_with_the_tables(seed):
    frame, analysis, sections = study(seed)
    said, facts, fit = words(sections["findings"]), drivers(analysis), analysis.fit()
    figures = {
        item.label: item.cell.value for item in blocks(sections["findings"], KeyFigures)[0].items
    }
    total, r2 = re.search(
        r"[Tt]he (\w+) (?:drivers|predictors) together account for (?:under )?(\d+)%", said
    ).groups()
    assert value(total) == len(facts)
    assert_percent(r2, max(fit.criteria["r2"], 0.01))
    assert figures["Cases analysed"] == len(frame)
    if fit.anova["p"].iloc[0] >= 0.05:
        assert sections["findings"].headline.startswith("No driver")
        return
    assert figures["Drivers with a clear link"] == facts["clear"].sum()
    if leaders := re.match(rf"({LIST}) (?:is|are) the strongest", said):
        top = facts.head(leaders[1].count("“"))
        assert_lists(leaders[1], top.index)
        assert top["clear"].all()
    for name, share in re.findall(r"“([^”]+)” has the largest share of that, (\d+)%", said):
        assert name == facts.index[0]
        assert_percent(share, facts["share"].max())
    for name, share in re.findall(r"“([^”]+)” \((\d+)%\)", said):
        assert_percent(share, facts.at[name, "share"])
    for many, share in re.findall(r"The top (?:(\w+) drivers hold|driver holds) (\d+)%", said):
        assert_percent(share, facts["share"].head(value(many or "one")).sum())

    falling = re.search(rf"Negative links\. ({LIST}) go", said)
    assert_lists(falling[1] if falling else "", facts.query("clear and sign < 0").index)
    if unclear := re.search(rf"Not established\. ({LIST}) shows? no clear", said):
        assert_lists(unclear[1], facts.query("not clear").index)
    elif unclear := re.search(r"Not established\. (\w+) of the \w+ drivers show no", said):
        assert value(unclear[1]) == (~facts["clear"]).sum()
    else:
        assert facts["clear"].nunique() == 1
    for name, way, size in re.findall(
        r"point on “([^”]+)” goes with a (rise|fall) of ([\d.]+)", said
    ):
        slope = fit.table.at[name, "estimate"]
        assert float(size) * (1 if way == "rise" else -1) == pytest.approx(slope, rel=0.05)
    for high, low, size in re.findall(r"“(\w+)” rather than “(\w+)”.*? a rise of ([\d.]+)", said):
        gap = np.subtract(*(fit.table["estimate"].get(f"plan[{own}]", 0) for own in (high, low)))
        assert float(size) == pytest.approx(gap, rel=0.05)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_maps_words_agree_with_its_picture(seed):
    frame, analysis, sections = study(seed)
    if "priorities" not in sections:
        assert not drivers(analysis)["clear"].any()
        return
    facts, said = drivers(analysis).drop("plan", errors="ignore"), words(sections["priorities"])
    chart = blocks(sections["priorities"], Figure)[0].chart
    band, across = chart.guides
    left, right, level = band.at - band.margin, band.at + band.margin, across.at
    assert level == pytest.approx(facts["share"].mean())
    assert (left + right) / 2 == pytest.approx(np.mean(chart.x))
    sides = {"below|lower": [], "about": [], "above|higher": []}
    any_positive = (facts["sign"][facts["clear"]] > 0).any()
    for label, x, y, tone in zip(chart.labels, chart.x, chart.y, chart.tones, strict=True):
        name = label.removesuffix(" (reversed)")
        share, clear, sign = facts.loc[name]
        assert (label != name) == (clear and sign < 0 and any_positive)
        mean = np.average(frame[name], weights=frame.get("w"))
        turned = (label != name) != (name in analysis.spec.good_end)
        assert (x, y) == pytest.approx((6 - mean if turned else mean, share))
        assert (tone != "muted") == bool(clear and sign)
        if tone != "muted" and y > level:
            list(sides.values())[(x >= left) + (x > right)].append(label)
    for side, expected in sides.items():
        found = re.findall(rf"({LIST}) matters? more than average \w+ \w+ rated (?:{side})", said)
        assert bool(found) == bool(expected)
        for listing in found:
            assert_lists(listing, expected)
    if "Improve first" in chart.corners:
        assert ("lies in the top left" in said) == (not sides["below|lower"])


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_the_segments_words_agree_with_their_table(seed):
    _, analysis, sections = study(seed)
    said, shown = (
        words(sections["segments"]),
        table(
            sections.get("importance", sections["segments"]),
            ("Theil share in", "Adjusted Theil share in"),
        ),
    )
    result = analysis.segments()
    shares = result.table[f"{result.measure}_share"].unstack("segment")[result.compared]
    np.testing.assert_allclose(shown[result.compared], shares.loc[shown.index])
    differing = shown.index[multipletests(shown["p"], method="holm")[0]]
    headline = re.match(rf"(?:The importance of )?({LIST}) (?:differs|matters more)", said)
    assert_lists(headline[1] if headline else "", differing)
    described = re.findall(r"(item \w|plan): (\d+)% for “?(\w+)”?, against .*? for “?(\w+)", said)
    for name, share, highest, lowest in described:
        assert (highest, lowest) == (shares.loc[name].idxmax(), shares.loc[name].idxmin())
        assert_percent(share, shares.at[name, highest])
    rest = re.search(rf"Also differs?: ({LIST})", said)
    assert_lists(rest[1] if rest else "", differing.drop([name for name, *_ in described]))
    alike = re.search(r"For (?:all )?(\w+) .*drivers, the gaps are within what chance", said)
    assert (value(alike[1]) if alike else 0) == len(shown) - len(differing)
