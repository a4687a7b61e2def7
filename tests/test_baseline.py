"""Each run of a spec is compared with the last. The surveys are simulated."""

import io
import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regreport as rr
from regreport import batch
from regreport.batch.changes import compare
from regreport.batch.outline import Outline
from regreport.cli import run
from tests.simulated import MARCH, RATINGS, csv, month

SPEC = """
data = "january.csv"
response = "overall"
predictors = ["price", "speed", "staff", "range", "region"]
weights = "wgt"
resamples = 0
recode = { staff = "top2" }
report = { sections = ["findings"] }
"""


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


def outline_with(seed, rows=200, **columns):
    data = month(seed, rows).assign(**columns)
    return Outline.of(rr.Analysis(data, "overall", [*RATINGS, *columns]))


@pytest.mark.parametrize(
    ("name", "then", "now"),
    [
        ("month", [1], [2]),
        ("Monat", [1, 2, 3], [4, 5, 6]),
        ("month", [11, 12], [12, 1]),
        ("fielded", [2023, 2024], [2025, 2026]),
        ("fielded", ["Jan 2025", "Feb 2025"], ["Mar 2025", "Apr 2025"]),
        ("batch", [202501], [202502]),
        ("batch", ["A"], ["B"]),
    ],
)
def test_a_period_may_move_on(name, then, now):
    first, second = (outline_with(s, **{name: np.resize(v, 200)}) for s, v in ((1, then), (2, now)))
    assert compare(first, second, strict=True) == ()


@pytest.mark.parametrize("answers", [(0, 1), ("No", "Yes"), ("none", "made")])
def test_a_rare_answer_may_be_absent_but_a_common_one_may_not(answers):
    def flagged(seed, share):
        yes = np.random.default_rng(seed).random(200) < share
        return outline_with(seed, complaint=np.where(yes, *answers[::-1]))

    outlines = [flagged(seed, 0.008) for seed in range(12)]
    assert 0 < sum(bool(each.columns["complaint"].variety) for each in outlines) < 12
    for pair in permutations(outlines, 2):
        compare(*pair, strict=True)
    with pytest.raises(batch.StrictError, match="'complaint' holds"):
        compare(flagged(1, 0.3), flagged(2, 0), strict=False)


@pytest.mark.parametrize("stray", [999, 640, -999])
def test_a_wide_rating_may_not_jump_its_range(stray):
    def slider(seed, first):
        return outline_with(
            seed, warmth=[first, *np.random.default_rng(seed).integers(0, 101, 199)]
        )

    assert compare(slider(1, 50), slider(2, 100), strict=True) == ()
    assert compare(slider(1, stray), slider(2, stray), strict=True) == ()
    with pytest.raises(batch.StrictError, match=f"'warmth' holds.*{stray}"):
        compare(slider(1, 50), slider(2, stray), strict=False)
