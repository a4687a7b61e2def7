"""Whole jobs, as their users do them. The surveys are simulated."""

import io
import json
from itertools import permutations
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from distributed import Client, LocalCluster, get_worker

import regreport as rr
from regreport import batch
from regreport.batch.changes import compare
from regreport.batch.outline import Outline
from regreport.cli import run
from regreport.data.design.coder import Coder
from regreport.data.sources import streams, tables
from regreport.data.terms import Rows

RATINGS = ["price", "speed", "staff", "range"]
SPEC = """
data = "january.csv"
response = "overall"
predictors = ["price", "speed", "staff", "range", "region"]
weights = "wgt"
resamples = 0
recode = { staff = "top2" }
report = { sections = ["findings"] }
"""


def month(seed, rows=400):
    rng = np.random.default_rng(seed)
    scores = 3.3 + 0.5 * rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 4))
    data = pd.DataFrame(scores.round().clip(1, 5).astype(int), columns=RATINGS)
    overall = 0.5 * data.price + 0.3 * data.speed + 0.15 * data.staff + rng.normal(0, 0.7, rows)
    return data.assign(
        id=np.arange(rows) + 1000 * seed,
        region=rng.choice(["North", "South", "Zürich"], rows),
        wgt=rng.uniform(0.5, 2, rows).round(3),
        overall=overall.round().clip(1, 5).astype(int),
    )


def csv(data, **options):
    return data.to_csv(index=False, **options).encode()


MARCH = month(3)


def swapped(first, second):
    return csv(MARCH.rename(columns={first: second, second: first}))


def with_code(code):
    return csv(MARCH.assign(price=MARCH.price.mask(MARCH.index < 9, code)))


@pytest.fixture
def monthly(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("spec.toml").write_text(SPEC)
    Path("january.csv").write_bytes(csv(month(1)))

    def render(content, *flags, name="new.csv"):
        Path(name).write_bytes(content)
        code = run(["render", "spec.toml", name, "-o", "out.json", *flags])
        return code, capsys.readouterr().err

    return render


BAD_MONTHS = {
    "renamed": (csv(MARCH.rename(columns={"price": "cost"})), 2, "no 'price'"),
    "missing": (csv(MARCH.drop(columns="price")), 2, "no 'price'"),
    "blank": (csv(MARCH.assign(price=np.nan)), 4, "nobody answered"),
    "swapped with the id": (swapped("id", "overall"), 4, "like an identifier"),
    "swapped with the weight": (swapped("wgt", "price"), 4, "'price' holds 0.5"),
    "swapped with text": (swapped("region", "price"), 4, "'price' holds the categories"),
    "99": (with_code(99), 3, "99 in 9 rows"),
    "6": (with_code(6), 3, "6 in 9 rows"),
    "0 to 10": (csv(MARCH.assign(staff=(2 * MARCH.staff - MARCH.id % 3))), 4, "0 to 10"),
    "truncated": (csv(MARCH).rsplit(b",", 3)[0], 3, "cut short"),
    "empty": (b"", 3, "is empty"),
    "cut in its last cell": (
        csv(MARCH[[*MARCH.columns.drop("wgt"), "wgt"]]).rstrip()[:-1],
        4,
        "cut",
    ),
    "only the names": (csv(MARCH[:0]), 3, "no rows"),
    "an error page": (b"<html><h1>502 Bad Gateway</h1></html>", 3, "HTML"),
    "reversed": (csv(MARCH.assign(price=6 - MARCH.price)), 4, "'price' seems to be reversed"),
    "response reversed": (csv(MARCH.assign(overall=6 - MARCH.overall)), 4, "'overall'"),
    "counted from 0": (csv(MARCH.assign(speed=MARCH.speed - 1)), 4, "0 to 4"),
    "top points merged": (csv(MARCH.assign(speed=MARCH.speed.clip(upper=4))), 4, "1 to 4"),
    "swapped with the response": (swapped("overall", "range"), 4, "changed places"),
    "sorted apart": (csv(MARCH.assign(overall=np.sort(MARCH.overall))), 4, "correlates"),
    "in other units": (csv(MARCH.assign(wgt=100 * MARCH.wgt)), 4, "'wgt' holds"),
    "half": (csv(MARCH[:200]), 4, "200 usable rows"),
    "a tenth": (csv(MARCH[:40]), 4, "40 usable rows"),
    "doubled": (csv(pd.concat([MARCH, MARCH])), 4, "in the data twice"),
}


@pytest.mark.parametrize("fault", BAD_MONTHS)
def test_a_bad_month_is_named_and_the_last_report_stays(monthly, fault):
    content, expected, words = BAD_MONTHS[fault]
    assert monthly(csv(month(2)), name="february.csv") == (0, "")
    kept = [Path("out.json"), *Path(".regreport").iterdir()]
    before = [path.read_bytes() for path in kept]
    code, message = monthly(content)
    assert code == expected and words in message
    assert [path.read_bytes() for path in kept] == before


def test_an_export_that_overwrites_the_last_is_held_to_it(monthly):
    def export(data, date, *flags):
        return monthly(csv(data), "--date", date, *flags, name="january.csv")

    assert export(month(1), "2024-01-31") == export(month(1), "2024-02-01") == (0, "")
    code, message = export(month(1), "2024-02-29", "--strict")
    assert code == 4 and "report of 2024-02-01" in message
    assert export(month(2, 200), "2024-02-29")[0] == 4
    assert export(month(2, 200), "2024-02-29", "--no-baseline") == (0, "")
    assert export(month(3, 200), "2024-03-31") == (0, "")


@pytest.mark.parametrize(
    ("data", "words"), [(month(1), "same answers as january.csv"), (month(2, 1300), "have grown")]
)
def test_a_copy_or_a_far_larger_file_stops_only_a_strict_run(monthly, data, words):
    for flags, expected in ((["--strict"], 4), ([], 0)):
        code, message = monthly(csv(data), *flags)
        assert code == expected and words in message


def test_a_bad_month_stops_a_batch_of_segments(monthly):
    Path("new.csv").write_bytes(BAD_MONTHS["reversed"][0])
    flags = ["--predictors", *RATINGS, "--by", "region", "-o", "out/{segment}.json"]
    assert run(["render", "spec.toml", "new.csv", *flags]) == 4
    assert not Path("out").exists()


def test_a_record_that_cannot_be_kept_or_read_spoils_no_report(monthly):
    assert monthly(csv(MARCH)) == (0, "")
    (record,) = Path(".regreport").iterdir()
    record.write_text("{")
    assert monthly(csv(MARCH)) == (0, "")
    record.unlink()
    record.mkdir()
    code, message = monthly(csv(MARCH))
    assert code == 0 and "cannot be compared" in message


def test_a_month_saved_another_way_gives_the_same_report(monthly):
    reports, workbook = [], io.BytesIO()
    MARCH.to_excel(workbook, index=False)
    for content in (
        csv(MARCH),
        csv(MARCH.iloc[:, ::-1], sep=";", decimal=","),
        csv(MARCH).decode().encode("cp1252"),
        csv(MARCH, sep="\t").decode().encode("utf-16"),
        workbook.getvalue(),
    ):
        assert monthly(content) == (0, "")
        reports.append(json.loads(Path("out.json").read_bytes())["sections"])
    assert reports == reports[:1] * 5


def test_a_new_category_is_analysed_and_mentioned(monthly):
    code, message = monthly(csv(MARCH.assign(region=MARCH.region.mask(MARCH.index < 40, "East"))))
    assert code == 0 and "gained categories since january.csv: East" in message


def test_the_baseline_can_be_named_dropped_or_broken(monthly):
    small = csv(MARCH[:100])
    Path("small.csv").write_bytes(csv(month(2, 100)))
    assert monthly(small)[0] == 4
    assert monthly(small, "--no-baseline") == monthly(small, "--baseline", "small.csv") == (0, "")
    assert monthly(small, "--baseline", "absent.csv")[0] == 3
    (outcome,) = batch.render("spec.toml", "{file}.json", files=["new.csv"], baseline="january.csv")
    assert isinstance(outcome.error, batch.StrictError)
    Path("january.csv").write_bytes(b"")
    code, message = monthly(small, "--alpha-stay", "0.1")
    assert code == 0 and "not compared" in message


def test_ordinary_months_differ_from_no_baseline(monthly):
    months = [month(seed, 280 + 6 * seed) for seed in range(20)]
    outlines = [Outline.of(rr.Analysis.from_spec("spec.toml", data)) for data in months]
    assert not any(compare(*pair, strict=True) for pair in permutations(outlines, 2))


def test_an_amount_with_a_long_tail_or_a_far_origin_differs_from_no_baseline():
    def outline(seed):
        rng = np.random.default_rng(seed)
        data = month(seed).assign(spend=rng.lognormal(0, 3, 400), at=1e9 + rng.normal(size=400))
        return Outline.of(rr.Analysis(data, "overall", ["spend", "at"]))

    assert not any(compare(*pair, strict=True) for pair in permutations(map(outline, range(10)), 2))


def test_a_scale_that_shrinks_is_named(monthly):
    Path("january.csv").write_bytes(BAD_MONTHS["0 to 10"][0])
    code, message = monthly(csv(month(4)))
    assert code == 4 and "'staff' holds 1 to 5" in message


def test_a_replicated_design_is_not_a_repeated_file():
    design = pd.DataFrame([(a, b) for a in range(6) for b in range(6)] * 2, columns=["a", "b"])
    design["y"] = design.a + np.random.default_rng(0).normal(size=72)
    assert not rr.Analysis(design, "y").audit().findings
    (finding,) = rr.Analysis(pd.concat([design] * 3), "y").audit().findings
    assert "3 times" in finding.text


def test_a_lone_nine_belongs_to_a_battery_that_runs_to_ten():
    where = {"region": ["North", "West"]}
    assert rr.Analysis(rr.datasets.survey(300), "recommend", where=where).audit().rows_used


@pytest.mark.parametrize("stray", ["Satisifed", "99"])
def test_a_stray_cell_does_not_turn_a_text_rating_into_categories(stray):
    words = ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"]
    data = MARCH.assign(staff=[stray, *(words[point - 1] for point in MARCH.staff[1:])])
    with pytest.raises(rr.AmbiguousDataError, match=stray) as asked:
        rr.Analysis(data, "overall", ["staff"]).fit()
    estimates = {
        choice.label: rr.Analysis(data, "overall", ["staff"], **choice.options).fit().table.estimate
        for choice in asked.value.questions[0].choices
    }
    (missing,) = (own for label, own in estimates.items() if label.endswith("is missing"))
    categories = estimates["The values are categories"]
    assert stray == "99" or next(iter(estimates)) == '"Satisifed" is 4'
    assert missing["staff"] == pytest.approx(np.polyfit(MARCH.staff[1:], MARCH.overall[1:], 1)[0])
    assert len(categories) == 6


@pytest.mark.parametrize("spelling", ["North.", "\uff2eorth"])
def test_a_full_stop_or_a_wide_letter_makes_no_new_category(spelling):
    clean = MARCH.assign(region=["North", *MARCH.region[1:]])
    typed = MARCH.assign(region=[spelling, *MARCH.region[1:]])
    first, second = (rr.Analysis(data, "overall", ["region"]).fit() for data in (clean, typed))
    pd.testing.assert_frame_equal(first.table, second.table)


@pytest.mark.parametrize("summary", [pd.DataFrame.mean, lambda data: data.sum().round()])
def test_an_unlabelled_summary_row_is_not_a_case(tmp_path, summary):
    data = pd.DataFrame(np.random.default_rng(0).normal(1, 1, (40, 3)), columns=["a", "b", "y"])
    data.insert(0, "id", range(40))
    (tmp_path / "data.csv").write_bytes(csv(pd.concat([data, summary(data).to_frame().T])))
    assert rr.Analysis(tmp_path / "data.csv", "y").audit().rows_read == 40


def test_a_proc_reg_program_with_a_range_weight_by_and_output():
    """PROC REG; MODEL y = x1-x3; WEIGHT w; BY g; OUTPUT P= R= H=;"""
    data = rr.datasets.beal()[:80].assign(w=np.linspace(1, 3, 80), g=["a", "b"] * 40)
    analysis = rr.Analysis(data, "y", ["X1-X3"], weights="w", weight_kind="precision", by="g")
    output = analysis.segment("b").fit().diagnostics()
    own = data[data.g == "b"]
    root = np.sqrt(own.w.to_numpy())
    x = np.column_stack([np.ones(40), own[["x1", "x2", "x3"]]]) * root[:, None]
    hat = x @ np.linalg.pinv(x)
    np.testing.assert_allclose(output.leverage, hat.diagonal())
    np.testing.assert_allclose(own.y - output.residual, hat @ (root * own.y) / root)
    with pytest.raises(rr.SpecError, match="no 'x11'"):
        analysis.replace(predictors=["x1-x12"])


def test_proc_regs_sums_of_squares_and_limits(shared):
    """SAS/STAT User's Guide, the fitness data: MODEL ... / SS1 SS2 STB CLB."""
    order = ["RunTime", "Age", "Weight", "RunPulse", "MaxPulse", "RestPulse"]
    analysis = rr.Analysis(shared / "reference/sas_fitness/data.csv", "Oxygen", order)
    fit = analysis.fit()
    first = analysis.importance(order=order).table.lmg * fit.anova.ss["Total"]
    second = fit.table.t**2 * fit.anova.ms["Error"]
    found = [first["Age"], second["Age"], *fit.table.loc["Age", ["beta", "ci_low", "ci_high"]]]
    assert found == pytest.approx([17.76563, 27.74577, -0.22204, -0.43303, -0.02092], abs=5e-6)


EVERYTHING = {
    "response": "overall",
    "predictors": [*RATINGS, "region"],
    "groups": {"Service": ["speed", "staff"]},
    "include": ["range"],
    "weights": "wgt",
    "cluster": "store",
    "by": "wave",
    "resamples": 100,
}
STORES = MARCH.assign(
    store=MARCH.id % 61, wave=MARCH.id % 2 + 1, price=MARCH.price.mask(MARCH.id % 9 == 0)
)


def results(data, missing):
    analysis = rr.Analysis(data, missing=missing, **EVERYTHING)
    assert "segments" in [section.name for section in analysis.report().document.sections]
    importance = analysis.importance(intervals=True).table
    return analysis.fit().table, importance, analysis.segments().table


def assert_same(found, expected):
    for first, second in zip(found, expected, strict=True):
        pd.testing.assert_frame_equal(first, second, rtol=1e-6)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".sav", ".parquet"])
def test_all_options_combine_from_any_file(tmp_path, monkeypatch, suffix):
    expected = results(STORES, "impute")
    path = tmp_path / f"stores{suffix}"
    {
        ".csv": lambda: STORES.to_csv(path, index=False),
        ".xlsx": lambda: STORES.to_excel(path, index=False),
        ".sav": lambda: pyreadstat.write_sav(STORES, path),
        ".parquet": lambda: STORES.to_parquet(path, row_group_size=90),
    }[suffix]()
    if suffix == ".parquet":
        monkeypatch.setattr(streams, "KEPT_BYTES", 10)
        monkeypatch.setattr(tables, "BLOCK_ROWS", 70)
    assert_same(results(path, "impute"), expected)


def test_all_options_combine_on_a_cluster_whose_workers_keep_the_rows(monkeypatch):
    expected = {missing: results(STORES, missing) for missing in ("listwise", "impute")}
    code, outcomes = Coder.run, []

    def run(self, work, block):
        get_worker()  # raises anywhere else
        found = code(self, work, block)
        outcomes.extend(found)
        return found

    monkeypatch.setattr(Coder, "run", run)
    frame = dd.from_pandas(STORES, npartitions=3)
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False}
    with LocalCluster(n_workers=1, protocol="tcp://", **settings) as cluster, Client(cluster):
        for missing in expected:
            assert_same(results(frame, missing), expected[missing])

        # Only resampling's capped sample comes back.
        outcomes.clear()
        monkeypatch.setattr("regreport.stats.core.rows.SAMPLE_ROWS", 100)
        rr.Analysis(frame, **EVERYTHING | {"by": None}).report()
        fetched = sum(len(found.index) for found in outcomes if isinstance(found, Rows))
        assert 0 < fetched < 150
