"""Rows, terms, segments and the ledger."""

import pickle
import tracemalloc

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from regreport.data.dataset import Column
from regreport.data.design import coder
from regreport.data.sources import open_dataset
from regreport.errors import AmbiguousDataError, DataError, SpecError
from regreport.rivals import settled_design
from regreport.spec import Spec
from tests.data.coding_helpers import (
    AGREE,
    Blocks,
    coded,
    design_of,
    findings_of,
    frame_with,
    labelled,
    record_of,
    split,
    variable_of,
)


def gappy_survey(seed, rows=300):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "y": random.normal(size=rows),
            "a": random.integers(1, 8, rows).astype(float),
            "b": random.normal(size=rows),
            "c": random.choice(["p", "q", "r"], rows, p=[0.2, 0.6, 0.2]),
            "w": random.normal(2, 1.2, rows),
            "who": random.integers(0, 40, rows).astype(float),
            "wave": random.choice(["4Q15", "1Q16"], rows),
            "kept": random.choice(["in", "out"], rows, p=[0.9, 0.1]),
        }
    )
    return frame.mask(random.random(frame.shape) < 0.06)


def gathered(design, part):
    return np.concatenate(list(design.map("", lambda rows: getattr(rows, part))))


@pytest.mark.parametrize("missing", ["listwise", "impute"])
@pytest.mark.parametrize(("seed", "block_rows"), [(0, 1000), (1, 7), (2, 64)])
def test_rows_and_counts_agree_with_pandas(seed, block_rows, missing):
    frame = gappy_survey(seed)
    data = split(frame, block_rows)
    options = {"weights": "w", "cluster": "who", "by": "wave", "where": {"kept": "IN"}}
    design = design_of(data, missing=missing, **options)
    assert data.passes == 2

    asked = frame[frame.kept == "in"]
    usable = asked[(asked.w > 0) & asked.who.notna() & asked.y.notna()]
    used = usable.dropna(subset=["a", "b", "c"]) if missing == "listwise" else usable
    dummies = {f"c[{v}]": (used.c == v).astype(float).mask(used.c.isna()) for v in "pr"}
    expected = used[["a", "b"]].assign(**dummies, y=used.y)
    pd.testing.assert_frame_equal(coded(design), expected, check_index_type=False)
    assert_array_equal(gathered(design, "weights"), used.w)
    assert_array_equal(pd.factorize(gathered(design, "clusters"))[0], pd.factorize(used.who)[0])
    assert design.segments == ("4Q15", "1Q16")
    assert_array_equal(
        gathered(design, "segments"), pd.Index(design.segments).get_indexer(used.wave)
    )

    ledger = design.ledger
    assert (ledger.rows_read, ledger.rows_used) == (len(frame), len(used))
    assert sum(ledger.dropped.values()) == len(frame) - len(used)
    assert ledger.dropped["outside the filter"] == len(frame) - len(asked)
    for name in "abc":
        others = [other for other in "abc" if other != name]
        regained = len(usable.dropna(subset=others)) - len(used) if missing == "listwise" else 0
        record = record_of(design, name)
        assert record.missing == asked[name].isna().sum()
        assert (record.cost, record.missing_in) == (regained, usable[name].isna().sum())

    passes = data.passes
    part = design.segment("1Q16")
    assert data.passes == passes
    assert part.terms == design.terms
    assert part.ledger.rows_used == (used.wave == "1Q16").sum()
    pd.testing.assert_frame_equal(
        coded(part), expected[used.wave == "1Q16"], check_index_type=False
    )


def test_a_dask_table_gives_the_frames_design():
    frame = gappy_survey(5)
    options = {"weights": "w", "cluster": "who", "by": "wave", "where": {"kept": "in"}}
    local, spread = design_of(frame, **options), design_of(dd.from_pandas(frame, 3), **options)
    assert (spread.terms, spread.ledger) == (local.terms, local.ledger)
    assert_array_equal(coded(spread), coded(local))


def test_complete_data_need_one_pass_and_raise_no_finding():
    data = split(gappy_survey(3).dropna()[["y", "a", "b", "c"]], 50)
    design = design_of(data, missing="impute")
    assert data.passes == 1
    assert (design.ledger.dropped, design.ledger.findings) == ({}, ())
    assert variable_of(design, "c").levels == ("q", "p", "r")


def test_rows_are_fresh_and_the_design_pickles():
    frame = frame_with(x=np.arange(60_000.0), w=np.ones(60_000))
    before = frame.copy()
    design = pickle.loads(pickle.dumps(design_of(frame, weights="w")))
    for rows in design_of(frame, weights="w").map("", lambda rows: rows):
        assert rows.values.flags.c_contiguous
        rows.values[:] = rows.weights[:] = 0
    pd.testing.assert_frame_equal(frame, before)
    assert_array_equal(coded(design), frame[["x", "y"]])


def test_plain_numbers_are_profiled_without_a_copy_and_coded_a_block_at_a_time():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(21, 2_000_000)).T).rename(
        columns=str
    )
    data, size = split(frame, 10_000), frame.to_numpy().nbytes
    tracemalloc.start()
    design = design_of(data, response="20")
    profiling = tracemalloc.get_traced_memory()[1]
    rows = sum(design.map("", lambda rows: len(rows.index)))
    coding = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == len(frame)
    assert profiling < size / 50
    assert coding < size / 5


def test_wide_categories_are_coded_in_pieces(monkeypatch):
    frame = frame_with(x=np.resize(list("abcdefghij"), 200))
    whole = coded(design_of(frame))
    monkeypatch.setattr(coder, "MOST_CELLS", 300)
    design = design_of(frame)
    assert max(design.map("", lambda rows: rows.values.size)) == 300
    pd.testing.assert_frame_equal(coded(design), whole)


def test_a_column_may_be_numbers_in_one_block_and_text_in_another():
    first = pd.DataFrame({"y": [0.1, 0.5, 0.2], "x": [1.5, 2.0, 3.0], "who": [7.0, 8.5, 9.0]})
    second = pd.DataFrame({"y": [0.3, 0.9, 0.4, 0.8], "x": ["2", "n/a", "1e-3", "4"]}, [3, 4, 5, 6])
    second["who"] = ["7", "A1", "8.5", "A1"]
    design = design_of(Blocks([first, first.iloc[:0], second]), cluster="who")
    assert coded(design)["x"].tolist() == [1.5, 2, 3, 2, 0.001, 4]
    assert pd.factorize(gathered(design, "clusters"))[0].tolist() == [0, 1, 2, 0, 1, 3]


@pytest.mark.parametrize(
    "who", [[2**60, 2**60 + 1, 2**60], ["R_1aB", "R_1ab", " R_1aB"], ["Leeds", "York", "leeds"]]
)
def test_clusters_are_told_apart(who):
    design = design_of(frame_with(x=[0.1, 0.7, 0.3], who=who), cluster="who")
    assert pd.factorize(gathered(design, "clusters"))[0].tolist() == [0, 1, 0]


def test_frequencies_are_truncated_as_in_sas():
    frame = frame_with(x=[0.1, 0.4, 0.2, 0.9, 0.5], n=[2, 2.9, 0.5, 0, 1])
    design = design_of(frame, weights="n", weight_kind="frequency")
    assert gathered(design, "weights").tolist() == [2, 2, 1]
    assert design.ledger.dropped == {
        "the weight is zero or negative": 1,
        "the frequency is below 1": 1,
    }
    assert "in 2 rows" in findings_of(design)["fractional_frequencies"].text


def test_groups_and_labels():
    frame = gappy_survey(4).dropna()
    data = Blocks([frame], Column("a", "From the file"), Column("b", "Also from the file"))
    labels = {"b": "Mine", "pair": "The pair"}
    design = design_of(data, predictors=["a", "b"], groups={"pair": ["c", "a"]}, labels=labels)
    assert [(term.name, term.label, term.columns) for term in design.terms] == [
        ("pair", "The pair", ("a", "c[p]", "c[r]")),
        ("b", "Mine", ("b",)),
    ]
    assert variable_of(design, "a").label == "From the file"
    assert_array_equal(coded(design)["b"], frame.b)


def test_levels_are_those_of_the_rows_used():
    frame = frame_with(x=["a"] * 30 + ["b"] * 12 + ["c"] * 15, z=[np.nan] * 30 + [*range(27)])
    design = design_of(frame)
    assert variable_of(design).levels == ("c", "b")
    assert "“z” (missing in 30)" in findings_of(design)["listwise_loss"].text
    lone = design_of(frame.iloc[:42])
    assert coded(lone)["x"].tolist() == [0] * 12


def test_a_tiny_category_is_named():
    design = design_of(frame_with(x=["a", "b"] * 50 + ["c"] * 2))
    assert "c (2 cases)" in findings_of(design)["tiny_category"].text


def unusable_columns():
    rows = np.arange(60)
    return frame_with(
        x=np.sin(rows),
        year=1950 + rows,
        RespondentID=rows * 7,
        token=[f"R_{row}x" for row in rows],
        day=pd.date_range("2025-01-01", periods=6).repeat(10),
        typed_day=["11/12/2016", "10/05/2016"] * 30,
        comment=["Nothing"] * 50 + [f"My secret number {row} is lost" for row in range(10)],
        blank=np.nan,
        rare=[1.5, 2.5] + [np.nan] * 58,
    )


def test_unusable_columns_are_left_out_and_listed():
    design = design_of(unusable_columns())
    assert [term.name for term in design.terms] == ["x", "year"]
    assert design.ledger.left_out == {
        "RespondentID": "identifier",
        "token": "identifier",
        "day": "date",
        "typed_day": "date",
        "comment": "free text",
        "blank": "empty",
        "rare": "hardly anyone answered",
    }
    assert list(findings_of(design)) == ["hardly_answered"]
    assert "secret" not in repr(design.ledger)


def test_leaving_out_a_named_predictor_is_a_finding():
    frame = unusable_columns()
    design = design_of(frame, predictors=["x", "comment", "blank", "RespondentID"])
    assert [term.name for term in design.terms] == ["x", "RespondentID"]
    assert findings_of(design)["unusable_predictor"].columns == ("comment",)
    assert findings_of(design)["empty_predictor"].severity == "serious"
    assert variable_of(design_of(frame, categorical="day"), "day").levels[0] == "2025-01-01"
    with pytest.raises(DataError, match=r"include names 'blank'"):
        design_of(frame, include="blank")
    with pytest.raises(DataError, match=r"no predictors: 'blank' \(empty\)"):
        design_of(frame, predictors="blank")


def test_a_driver_that_only_others_answered_is_not_imputed():
    frame = frame_with(x=np.sin(np.arange(200)), z=np.cos(np.arange(200)))
    frame.loc[:99, "y"] = frame.loc[103:, "z"] = np.nan
    design = design_of(frame, predictors=["x", "z"], missing="impute")
    assert design.ledger.left_out == {"z": "hardly anyone answered"}
    assert list(coded(design)) == ["x", "y"]


def test_no_rows_left():
    half = [np.nan] * 20
    frame = frame_with(a=[*half, *range(20)], b=[*range(20), *half], w=0, g=["north", "south"] * 20)
    for options, message in [
        ({}, r"'a' \(missing in 20\) and 'b'.*missing=\"impute\""),
        ({"weights": "w"}, "the weight is zero or negative in 40"),
        ({"where": {"w": 3}}, r"none has 'w' in \[3\]"),
        ({"where": {"g": ["north", "sout"]}}, "Did you mean 'south'"),
        ({"response": "w", "missing_codes": {"w": 0}}, "has no answers"),
        ({"weights": "g"}, "must be numbers"),
    ]:
        with pytest.raises(DataError, match=message):
            design_of(frame, **options)


def test_limits_refuse_at_once():
    with pytest.raises(DataError, match="more than 1,000 different values"):
        design_of(frame_with(x=np.arange(1001)), categorical="x")
    wide = Blocks([pd.DataFrame(columns=["y", *map(str, range(5001))])])
    with pytest.raises(DataError, match="limit is 5,000"):
        design_of(wide)
    assert wide.passes == 0


def test_where_takes_codes_labels_truth_and_dates():
    frame = frame_with(x=np.sin(np.arange(12)), g=[1, 2, 3] * 4, flag=[True, False] * 6)
    frame["day"] = pd.date_range("2025-01-01", periods=12)
    data = Blocks([frame], Column("g", value_labels={1: "North", 2: "2024", 3: "West"}))
    for where, rows in [
        ({"g": ["north", 3]}, 8),
        ({"g": "2024"}, 4),
        ({"flag": True, "g": "1"}, 2),
        ({"flag": "false"}, 6),
        ({"day": ["2025-01-02"]}, 1),
    ]:
        assert len(coded(design_of(data, predictors="x", where=where))) == rows


def test_segments_follow_their_codes_and_keep_the_empty_ones():
    frame = frame_with(x=np.sin(np.arange(50)), g=[3, 1, 2, 9, 4] * 10)
    frame.loc[frame.g == 2, "y"] = np.nan
    labels = {1: "West", 2: "East", 3: "Other", 4: "Other", 9: "Don't know"}
    data = Blocks([frame], Column("g", value_labels=labels))
    design = design_of(data, by="g")
    assert design.segments == ("West", "East", "Other (3)", "Other (4)")
    assert gathered(design, "segments").tolist() == [2, 0, -1, 3] * 10
    assert list(design.segment("East").map("", len)) == []
    assert design.segment("East").ledger.dropped == {"the response is missing": 10}
    assert design.segment_filter("Other (4)") == {"g": [4]}
    merged = design_of(data, by="g", recode={"g": {1: "Coast", 3: "Coast"}})
    assert merged.segment_filter("Coast") == {"g": [1, 3]}
    with pytest.raises(SpecError, match="Did you mean 'West'"):
        design.segment("Wst")


def test_new_data_are_coded_alike():
    frame = frame_with(x=[1, 2, 3, 4, 5] * 4, c=["a", "b", "a", "c"] * 5)
    data = Blocks([frame], Column("x", value_labels=AGREE | {9: "Don't know"}))
    design = design_of(data, reverse="x")
    variables = [variable for term in design.terms for variable in term.variables]
    new = pd.DataFrame({"C": ["c ", None, "A"], "x": ["Agree", "9", "5"]}, index=list("pqr"))
    values, index = design.encode(split(new, 2), variables)
    assert_array_equal(values, [[4, np.nan, 1], [0, np.nan, 0], [1, np.nan, 0]])
    assert index.tolist() == list("pqr")
    assert design.encode(open_dataset(new), [])[0].shape == (0, 3)
    for wrong, message in [
        (new.assign(C="d"), "holds 'd', but the model knows the categories a, b and c"),
        (new.assign(x="lots"), "holds 'lots'"),
        (new.assign(x=np.inf), "holds inf"),
        (new[["x"]], "no column 'c'"),
    ]:
        with pytest.raises(DataError, match=message):
            design.encode(open_dataset(wrong), variables)


def test_a_box_knows_the_points_that_nobody_chose():
    design = design_of(labelled([2, 3, 4, 5] * 5, {}), recode={"x": "bottom2"})
    values, _ = design.encode(open_dataset(pd.DataFrame({"x": [1, 3]})), [variable_of(design)])
    assert values.tolist() == [[1, 0]]


@pytest.mark.parametrize("seed", range(40))
def test_any_mix_of_columns_and_options_gives_sound_rows_or_a_clear_error(seed):
    random = np.random.default_rng(seed)
    pools = [
        [1, 2, 3, 4, 5, 5, 4, None],
        [0, 0, 0, 3, 4, 5, 99],
        ["Agree", "Disagree", "Not sure", "Strongly agree", None],
        ["1", "2", "3", "n/a", "x"],
        ["Yes", "No"],
        ["a", "b", "C", "c", "7"],
        [*random.normal(size=50)],
        [1],
    ]

    def pick(options):
        return options[random.integers(len(options))]

    for _ in range(8):
        columns = {name: pick(pools) for name in "yabg"}
        frame = pd.DataFrame({n: [pick(pool) for _ in range(40)] for n, pool in columns.items()})
        labels = pick([{}, AGREE, {1: "Low", 5: "High", 99: "Refused"}, {0: "A", 3: "B", 4: "C"}])
        data = split(frame, pick([9, 40]), Column(pick("ya"), value_labels=labels))
        choices = {
            "reverse": pick("ya"),
            "recode": {pick("yag"): pick(["top2", {1: 5, "a": "b"}, {3: "Mid"}, {"yes": 2}])},
            "missing_codes": {pick("ya*"): pick([[], [3], ["agree"]])},
            pick(["numeric", "categorical"]): pick("yab"),
            pick(["by", "cluster", "weights"]): "g",
            "missing": "impute",
        }
        options = {name: value for name, value in choices.items() if random.random() < 0.3}
        try:
            design = first_choices(data, options)
        except (DataError, SpecError) as error:
            assert not isinstance(error, AmbiguousDataError), (options, str(error))
            continue
        rows = coded(design)
        assert len(rows) == design.ledger.rows_used
        assert np.isfinite(rows[["y"]] if "missing" in options else rows).all(axis=None)


def first_choices(data, options):
    spec = Spec.of({"response": "y"} | options)
    try:
        return settled_design(data, spec)
    except AmbiguousDataError as error:
        for question in error.questions:
            spec = spec.merged(question.choices[0].options)
    return settled_design(data, spec)


@pytest.mark.parametrize(
    ("scales", "options", "words"),
    [
        ({"x": 1e140}, {}, "'x' holds a value of size"),
        ({"y": 1e200}, {}, "'y' holds a value of size"),
        ({"w": 1e-200}, {}, "largest weight in 'w'"),
        ({"w": 1e20}, {"weight_kind": "frequency"}, "largest weight in 'w'"),
    ],
)
def test_sizes_that_would_overflow_are_refused(scales, options, words):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (40, 3)), columns=["x", "y", "w"])
    scaled = frame.assign(**{name: frame[name] * scale for name, scale in scales.items()})
    with pytest.raises(DataError, match=words):
        design_of(scaled, weights="w", **options)
