"""Wide grids, against the same data stacked with pandas or by the survey's own software."""

import json
import re
from functools import cache

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal

import regreport as rr
from regreport.batch.outline import Outline
from regreport.cli.commands import render
from regreport.data.dataset import Column
from regreport.data.sources import open_dataset, tables
from regreport.data.stacking import find_grids, stacked
from regreport.data.stacking.grid_questions import aligned, read_question
from regreport.document.language.bases import base

DRIVERS = ["value_for_money", "network_reliability", "customer_service"]
BRANDS = ["Alder", "Brio", "Corvo", "Dunlin", "Ember"]
OPTIONS = {"response": "recommend_{brand}", "predictors": ["*_{brand}"]}
CODED = {"response": "q1_{brand}", "predictors": ["q2_*_{brand}"]}


@cache
def _tracker():
    return rr.datasets.tracker(400, drivers=3, waves=2)


@pytest.fixture
def wide():
    return _tracker().copy()


def long(wide):
    questions = ["recommend", *DRIVERS]
    frame = pd.wide_to_long(wide, questions, "respondent_id", "brand", "_", r"[A-Z]\w+")
    return frame.dropna(subset=questions, how="all").sort_index().reset_index()


def by_hand(wide, predictors=DRIVERS, **options):
    options = {"cluster": "respondent_id"} | options
    return rr.Analysis(long(wide), "recommend", predictors, **options)


def assert_same_fit(ours, theirs):
    columns = ["estimate", "std_error"]
    np.testing.assert_allclose(ours.fit().table[columns], theirs.fit().table[columns], rtol=1e-8)


def coded(wide, order=BRANDS, response_names=None, predictor_names=None):
    """Numbered columns and their labels, with the predictors' brands in `order`."""
    columns, labels = {}, {}
    for key, brand in enumerate(BRANDS, 1):
        columns[f"q1_{key}"] = wide[f"recommend_{brand}"]
        name = (response_names or {}).get(brand, brand)
        labels[f"q1_{key}"] = f"How likely are you to recommend {name} to a friend?"
    for item, driver in enumerate(DRIVERS, 1):
        for key, brand in enumerate(order, 1):
            columns[f"q2_{item}_{key}"] = wide[f"{driver}_{brand}"]
            name = (predictor_names or {}).get(brand, brand)
            labels[f"q2_{item}_{key}"] = f"{driver.replace('_', ' ')} - {name}"
    return pd.DataFrame(columns), labels


def labelled(frame, labels):
    dataset = open_dataset(frame)
    dataset.columns = {name: Column(name, labels.get(name)) for name in frame}
    return dataset


def answered(analysis, choice=0):
    with pytest.raises(rr.AmbiguousDataError) as raised:
        analysis.fit()
    spec = analysis.spec
    for question in raised.value.questions:
        spec = spec.merged(question.choices[choice].options)
    return rr.Analysis.from_spec(rr.Spec.from_toml(spec.to_toml()), analysis.dataset)


def test_the_colas_stack_to_the_published_results(shared):
    expected = json.loads((shared / "surveys/expected.json").read_text())["colas_stacked.sav"]
    options = {"response": "q4{brand}", "predictors": ["Q5_*_{brand}"], "numeric": ["q4{brand}"]}
    analysis = rr.Analysis(shared / "surveys/colas_wide.sav", **options)
    for column in ("estimate", "std_error"):
        np.testing.assert_allclose(analysis.fit().table[column], [*expected[column].values()])
    np.testing.assert_allclose(analysis.importance().table["lmg"], [*expected["lmg"].values()])
    assert analysis.terms["label"].tolist()[:2] == ["feminine", "health-conscious"]
    audit = analysis.audit()
    assert (audit.rows_used, audit.respondents) == (1962, 327)
    assert audit.pairing.loc["Coca-Cola", "predictor"] == "Q5_5_1 (“Coke”)"
    assert audit.pairing.index[~audit.pairing["used"]].tolist() == ["None of these"]
    (grid,) = find_grids(analysis.dataset)
    assert (grid.response, grid.predictors) == ("q4{brand}", ("Q5_*_{brand}",))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"weights": "weight", "strata": "region"},
        {"where": {"brand": ["Alder", "Ember"], "region": "North"}},
        {"cluster": "interview_date"},
    ],
)
def test_results_are_those_of_data_stacked_by_hand(wide, options):
    ours, theirs = rr.Analysis(wide, **OPTIONS, **options), by_hand(wide, **options)
    assert_same_fit(ours, theirs)
    rows = long(wide)
    if "where" in options:
        rows = rows.query("brand in ['Alder', 'Ember'] and region == 'North'")
    people = rows["respondent_id"].nunique()
    assert f"{len(rows):,} ratings from {people} respondents" in base(ours.audit().problem)


def test_options_take_the_stacked_names(wide):
    wide.loc[:20, "customer_service_Brio"] = 99
    options = {
        "recode": {"recommend_{brand}": "top2"},
        "missing_codes": {"customer_*": [99]},
        "labels": {"value_for_money_{brand}": "Price"},
        "where": {"network_reliability_{brand}": ["4-10"]},
    }
    ours = rr.Analysis(wide, "recommend_{brand}", ["value*_{brand}", "cust*_{brand}"], **options)
    plain = {
        option: {name.removesuffix("_{brand}"): own for name, own in table.items()}
        for option, table in options.items()
    }
    assert_same_fit(ours, by_hand(wide, DRIVERS[::2], **plain))
    assert ours.terms["label"].tolist() == ["Price", "Customer service"]
    fewer = ours.replace(predictors=["customer_service_{brand}", "brand"])
    assert_same_fit(fewer, by_hand(wide, ["customer_service", "brand"], **plain))


def test_a_segment_is_that_brand_and_unstacking_gives_the_wide_columns_back(wide):
    analysis = rr.Analysis(wide, **OPTIONS, by="brand")
    assert analysis.segment_names == tuple(BRANDS)
    alone = analysis.replace(response="recommend_Ember", predictors=["*_Ember"], by=None)
    ember = analysis.segment("Ember")
    np.testing.assert_allclose(ember.fit().table["estimate"], alone.fit().table["estimate"])
    assert base(ember.audit().problem).startswith(f"Base: {alone.audit().rows_used} respondents")


def test_without_predictors_every_question_about_the_brands_is_one(wide):
    terms = rr.Analysis(wide, "recommend_{brand}", by="brand", weights="weight").terms
    assert set(terms.index) == {"region", *(f"{driver}_{{brand}}" for driver in DRIVERS)}


@pytest.mark.parametrize("source", ["repeated index", "small blocks", "not kept", "dask", "csv"])
def test_every_source_gives_the_same_respondents(wide, source, tmp_path, monkeypatch):
    expected, data = rr.Analysis(wide, **OPTIONS).fit().table, wide.set_axis(wide.index % 100)
    if source in ("small blocks", "not kept"):
        monkeypatch.setattr(tables, "BLOCK_CELLS", 900)
        monkeypatch.setattr(stacked, "_MOST_KEPT_CELLS", 0 if source == "not kept" else 10**6)
    elif source == "dask":
        data = dd.from_pandas(wide, npartitions=4).reset_index(drop=True)
    elif source == "csv":
        wide.to_csv(data := tmp_path / "wide.csv", index=False)
    assert_frame_equal(rr.Analysis(data, **OPTIONS).fit().table, expected)


def test_predictions_are_for_each_row_and_brand(wide):
    fit = rr.Analysis(wide, **OPTIONS).fit()
    new = wide.iloc[:30].drop(columns=wide.filter(like="recommend")).rename(index="r{}".format)
    predicted, slopes = fit.predict(new).unstack("brand"), fit.table["estimate"].to_numpy()
    for brand in BRANDS:
        expected = slopes[0] + new[[f"{driver}_{brand}" for driver in DRIVERS]] @ slopes[1:]
        np.testing.assert_allclose(predicted.loc[new.index, brand], expected)
    rating = pd.DataFrame({f"{driver}_{{brand}}": [5] for driver in DRIVERS})
    assert fit.predict(rating).tolist() == pytest.approx([slopes @ [1, 5, 5, 5]])


@pytest.mark.parametrize("seed", range(3))
def test_labels_pair_brands_that_are_numbered_differently(wide, seed):
    frame, labels = coded(wide, np.random.default_rng(seed).permutation(BRANDS))
    for question in ("q1", "q2_1", "q2_2", "q2_3"):
        for key, name in ((98, "Other (please specify)"), (99, "None of these")):
            frame[f"{question}_{key}"], labels[f"{question}_{key}"] = 1.0, name
    frame["q1_why"], labels["q1_why"] = "No reason", "Why do you say that?"
    analysis = rr.Analysis(labelled(frame, labels), **CODED, by="brand")
    assert_same_fit(analysis, by_hand(wide))
    assert analysis.segment_names == tuple(BRANDS)
    assert analysis.terms["label"].iloc[0] == "value for money"
    assert not analysis.audit().findings


def test_the_answers_settle_a_near_match_and_the_audit_says_so(wide):
    data = labelled(*coded(wide, BRANDS[::-1], {"Brio": "Coca-Cola"}, {"Brio": "Coke"}))
    analysis = rr.Analysis(data, **CODED)
    assert_same_fit(analysis, by_hand(wide))
    assert [finding.kind for finding in analysis.audit().findings] == ["paired"]


def test_another_brand_in_the_same_place_is_not_paired(wide):
    frame, labels = coded(wide, predictor_names={"Brio": "Bolt"})
    others = frame.filter(regex=r"q2_\d_2").columns
    frame[others] = frame[others].to_numpy()[::-1]
    audit = rr.Analysis(labelled(frame, labels), **CODED).audit()
    assert audit.pairing.index[~audit.pairing["used"]].tolist() == ["Brio", "Bolt"]
    assert "unpaired" in [finding.kind for finding in audit.findings]


def test_an_open_near_match_is_asked_about_and_one_rerun_settles_it(wide):
    few = wide.iloc[:28]
    analysis = rr.Analysis(labelled(*coded(few, BRANDS, {}, {"Brio": "Zest"})), **CODED, by="brand")
    assert answered(analysis).spec.pairing == {"Brio": ("Zest",)}
    assert_same_fit(answered(analysis), by_hand(few))
    assert "Brio" not in answered(analysis, -1).segment_names


def test_without_labels_the_answers_check_the_numbers(wide):
    assert_same_fit(rr.Analysis(coded(wide)[0], **CODED), by_hand(wide))
    swapped = coded(wide, ["Brio", "Alder", *BRANDS[2:]])[0]
    assert_same_fit(answered(rr.Analysis(swapped, **CODED)), by_hand(wide))
    lettered = coded(wide)[0].rename(
        columns={f"q1_{n}": f"q1_{c}" for n, c in enumerate("abcde", 1)}
    )
    assert_same_fit(rr.Analysis(lettered, **CODED), by_hand(wide))


def test_a_brand_may_have_underscores_and_share_words_with_another(wide):
    names = {"Alder": "Coke", "Brio": "Diet_Coke", "Corvo": "Coke_Zero", "Dunlin": "Zero"}
    renamed = wide.rename(
        columns=lambda own: own.replace(end := own.split("_")[-1], names.get(end, end))
    )
    analysis = rr.Analysis(renamed, **OPTIONS, by="brand")
    assert analysis.segment_names == ("Coke", "Diet Coke", "Coke Zero", "Zero", "Ember")
    assert_same_fit(analysis, by_hand(wide))


def question(name, form, brands):
    columns = {str(key): Column(f"{name}{key}", form.format(own)) for key, own in enumerate(brands)}
    return read_question(name + "{brand}", columns)


@pytest.mark.parametrize(
    ("form", "label"),
    [
        ("Good value - {}", "Good value"),
        ("{}: Good value", "Good value"),
        ("Good value [{}]", "Good value"),
        ("Good value ({})", "Good value"),
        ("Please rate: - {} - Good value", "Please rate - Good value"),
        ("{} is good value", "[Brand] is good value"),
        ("Wie sehr trifft das auf {} zu?", "Wie sehr trifft das auf [brand] zu?"),
        ("{}", "q"),
    ],
)
def test_labels_lose_the_brand(form, label):
    brands = ["Diet Coke", "Coca-Cola", "Diet Pepsi", "7 Up", "Coke Zero"]
    found = question("q", form, brands)
    assert (found.label, [member.brand for member in found.members]) == (label, brands)


def test_a_question_about_only_the_diet_brands_keeps_their_whole_names():
    diet = ["Diet Coke", "Diet Pepsi"]
    every, some = question("a", "{}", ["Coke", "Pepsi", *diet]), question("b", "Taste - {}", diet)
    for found in (aligned(every, [some])[1][0], aligned(some, [every])[0]):
        assert (found.label, [member.brand for member in found.members]) == ("Taste", diet)


def test_codes_that_differ_between_brands_are_matched_by_label(wide, tmp_path):
    frame, labels = coded(wide)
    points = {float(point): f"{point} points" for point in range(1, 11)}
    codes = dict.fromkeys(frame.filter(like="q2_1"), points)
    codes["q2_1_3"] = {11 - code: label for code, label in points.items()}
    frame["q2_1_3"] = 11 - frame["q2_1_3"]
    path = tmp_path / "wide.sav"
    missing = {name: [-9.0] for name in frame}
    pyreadstat.write_sav(
        frame.fillna(-9),
        path,
        column_labels=labels,
        variable_value_labels=codes,
        missing_ranges=missing,
    )
    analysis = rr.Analysis(path, **CODED, numeric=["q2*"])
    assert_same_fit(analysis, by_hand(wide))
    assert analysis.audit().rows_read == len(long(wide))


def test_text_answers_stack_beside_numbers_and_empty_columns(wide):
    expected = by_hand(wide.assign(customer_service_Ember=np.nan))
    wide["customer_service_Ember"] = np.nan
    wide["customer_service_Dunlin"] = (
        wide["customer_service_Dunlin"].astype(object).fillna("Don't know")
    )
    assert_same_fit(rr.Analysis(wide, **OPTIONS), expected)


def test_a_brand_that_lacks_a_question_is_named(wide):
    audit = rr.Analysis(wide.drop(columns="customer_service_Ember"), **OPTIONS).audit()
    (finding,) = (own for own in audit.findings if own.kind == "unasked")
    assert "“Customer service” for “Ember”" in finding.text


def test_the_data_may_have_their_own_brand_and_respondent_columns(wide):
    own = wide.rename(columns={"region": "brand", "weight": "respondent"})
    analysis = rr.Analysis(own, **OPTIONS, by="brand", where={"brand.1": "North"})
    assert_same_fit(analysis, by_hand(wide, where={"region": "North"}))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"response": "recomend_{brand}"}, "Did you mean 'recommend_{brand}'"),
        ({"response": "recommend_Alder"}, "has no {brand}"),
        ({"response": "*_{brand}"}, "takes one question"),
        ({"predictors": ["value_for_money_{firm}"]}, "stacked on one thing"),
        ({"pairing": {"Adler": ["Brio"]}}, "Did you mean 'Alder'"),
        ({"pairing": {"Alder": ["Brio"], "Corvo": ["Brio"]}}, "to two brands"),
    ],
)
def test_a_wrong_pattern_is_refused_at_once(wide, options, message):
    with pytest.raises(rr.SpecError, match=message):
        rr.Analysis(wide, **OPTIONS | options)


def test_too_many_brands_are_refused_at_once():
    frame = pd.DataFrame(np.ones((3, 201))).add_prefix("q")
    with pytest.raises(rr.DataError, match="the limit is 200 brands"):
        rr.Analysis(frame, "q{brand}")


def test_a_grid_is_recognised_and_plain_batteries_are_not(wide):
    for data in (open_dataset(wide), labelled(*coded(wide)), open_dataset(coded(wide)[0])):
        (grid,) = find_grids(data)
        assert_same_fit(rr.Analysis(data, **grid.options), by_hand(wide))
    batteries = [f"{name}{item}" for name in ("image", "trust", "sat", "loyal") for item in "1234"]
    assert not find_grids(open_dataset(pd.DataFrame(np.ones((3, 16)), columns=batteries)))


def test_the_command_stacks_and_its_spec_repeats_the_run(wide, tmp_path):
    wide.to_csv(data := tmp_path / "wide.csv", index=False)
    flags = ["--response", OPTIONS["response"], "--predictors", "*_{brand}", "--by", "brand"]
    flags += ["--pairing", "Alder=Alder", "--sections", "data", "--baseline", data]
    outputs = ["-o", tmp_path / "r.json", "--save-spec", tmp_path / "s.toml"]
    outcome = CliRunner().invoke(render, [*map(str, [data, *flags, *outputs])])
    assert outcome.exit_code == 0, outcome.exception
    text, rows = (tmp_path / "r.json").read_text("utf-8"), len(long(wide))
    assert f"All {rows:,} ratings were used, from 400 respondents" in text
    assert "How the columns were paired" in text
    assert Outline.of(rr.Analysis.from_spec(tmp_path / "s.toml")).rows == rows


@pytest.mark.parametrize("tick", ["name", "one"])
def test_an_empty_tick_box_is_a_no_where_the_brand_was_asked_about(wide, tick):
    ticks, grid = wide.copy(), wide.columns[9:]
    for name in grid:
        mark = name.split("_")[-1] if tick == "name" else 1.0
        ticks[name] = (wide[name] > 6).map({True: mark})
    wide[grid] = (wide[grid] > 6).astype(float).where(wide[grid].notna())
    assert_same_fit(rr.Analysis(ticks, **OPTIONS), by_hand(wide))


def test_people_who_come_back_are_noticed_and_counted_once(wide):
    analysis = rr.Analysis(wide.assign(respondent_id=wide.index % 200), **OPTIONS)
    assert "returning_respondents" in [finding.kind for finding in analysis.audit().findings]
    assert analysis.replace(cluster="respondent_id").audit().respondents == 200


def test_in_a_square_grid_the_last_number_is_the_brand(wide):
    (grid,) = find_grids(open_dataset(coded(wide)[0].filter(regex="_[123]$")))
    assert (grid.response, grid.predictors) == ("q1_{brand}", ("q2_*_{brand}",))


@pytest.mark.parametrize(
    "options",
    [
        {"predictors": ["q2_*"], "by": "brand"},
        {"predictors": ["Q2_*_{Brand}"], "by": "brand"},
        {"predictors": ["q2_*_{brand}"], "by": "{brand}"},
    ],
)
def test_a_grid_may_be_named_loosely(wide, options):
    analysis = rr.Analysis(labelled(*coded(wide, BRANDS[::-1])), "q1_{brand}", **options)
    assert_same_fit(analysis, by_hand(wide))
    assert analysis.segment_names == tuple(BRANDS)


def test_a_wildcard_leaves_numbered_columns_that_name_no_brand_as_they_are(wide):
    frame, labels = coded(wide)
    habits = {f"habit_{key}": np.random.default_rng(key).normal(size=400) for key in range(1, 6)}
    analysis = rr.Analysis(labelled(frame.assign(**habits), labels), "q1_{brand}", ["habit_*"])
    assert list(analysis.terms.index) == list(habits)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"predictors": ["q2_{brand}_*"]}, "Put it as in 'q2_1_{brand}'"),
        ({"reverse": ["q2_3_1"]}, "that question is 'q2_3_{brand}'"),
        ({"recode": {"q1": "top2"}}, "that question is 'q1_{brand}'"),
        ({"by": "Customer service"}, "the label of 'q2_3_{brand}'"),
    ],
)
def test_a_grid_that_is_named_wrongly_gets_its_right_name(wide, options, advice):
    with pytest.raises(rr.SpecError, match=advice):
        rr.Analysis(labelled(*coded(wide)), **CODED | options)


def test_brackets_around_a_brand_are_no_part_of_its_name(wide):
    renamed = wide.rename(columns=lambda name: re.sub(r"_([A-Z]\w+)$", r" [\1]", name))
    analysis = rr.Analysis(renamed, "recommend {brand}", ["* {brand}"], by="brand")
    assert analysis.segment_names == tuple(BRANDS)


def test_each_column_of_a_table_in_memory_is_stacked_once(wide, monkeypatch):
    asked, stack_block = [], stacked.Stacker.stacked

    def counted(self, columns, block):
        asked.extend(columns)
        return stack_block(self, columns, block)

    monkeypatch.setattr(stacked.Stacker, "stacked", counted)
    analysis = rr.Analysis(wide, **rr.datasets.TRACKER_OPTIONS, resamples=0)
    analysis.scores()
    analysis.segment("Alder").fit().diagnostics()
    analysis.replace(recode={"recommend_{brand}": "nps"}).audit()
    assert "recommend_{brand}" in asked
    assert len(asked) == len(set(asked))
