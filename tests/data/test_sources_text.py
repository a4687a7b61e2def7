"""Text files as people save them. Each is read kept and streamed, with the same result."""

import hashlib
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from pandas.testing import assert_frame_equal

from regreport.data.sources import (
    delimited,
    grids,
    long_text,
    open_dataset,
    streams,
    tables,
    text_records,
)
from regreport.errors import AmbiguousDataError, DataError
from regreport.spec import Spec
from tests.data.frames import same

ROWS = [
    "1,North,14.08,3",
    "2,Süd,1250.5,5",
    "3,North,-7.25,",
    "4,Süd,0.5,4",
    "5,West,99,1",
    "6,North,3.75,2",
    "7,West,12.5,4",
]
HEADER = "id,region,spend,rating"
BODY = "\n".join(ROWS) + "\n"
CLEAN = f"{HEADER}\n{BODY}"
EXPECTED = {
    "id": [1, 2, 3, 4, 5, 6, 7],
    "region": ["North", "Süd", "North", "Süd", "West", "North", "West"],
    "spend": [14.08, 1250.5, -7.25, 0.5, 99, 3.75, 12.5],
    "rating": [3, 5, nan, 4, 1, 2, 4],
}


def whole(dataset, columns=None):
    return pd.concat(dataset.map("Reading", columns or list(dataset.columns), lambda b: b))


@pytest.fixture(params=["kept", "long", "streamed"])
def opened(request, tmp_path, monkeypatch):
    def open_text(text, saved_as="utf-8", **options):
        path = tmp_path / "data.csv"
        path.write_bytes(text.encode(saved_as))
        if request.param == "streamed":
            monkeypatch.setattr(streams, "KEPT_BYTES", path.stat().st_size - 1)
            monkeypatch.setattr(long_text, "KEPT_GROWTH", 0)
        if request.param != "kept":
            monkeypatch.setattr(text_records, "CHUNK_CHARACTERS", 40)
            monkeypatch.setattr(tables, "BLOCK_ROWS", 3)
        return open_dataset(path, **options)

    return open_text


def column(cells, separator=";"):
    quoted = [f'"{cell}"' if separator in cell else cell for cell in cells]
    return f"id{separator}x\n" + "".join(f"{n}{separator}{c}\n" for n, c in enumerate(quoted))


SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "bom": "\ufeff" + CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "aligned with spaces": CLEAN.replace(",\n", ",.\n").replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",North", ', "North"'),
    "decomposed accents": CLEAN.replace("ü", "u\u0308", 1),
    "thousands": CLEAN.replace("1250.5", '"1,250.50"'),
    "short rows": CLEAN.replace(",\n", "\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in the body": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "blank rows": "\n\n" + CLEAN.replace("\n4", "\n\n  \n,,,\n4") + ",,,\n\n",
    "title": "Spend by region, 2026\n\n" + CLEAN,
    "padded title": "Spend,,,\nExported:,2026-01-05,,\nRespondents,7,,\n,,,\n" + CLEAN,
    "group names": "Who,,Answers,\n" + CLEAN,
    "units": f"{HEADER}\n,,EUR,1-5\n{BODY}",
    "joined exports": CLEAN.replace("\n5", f"\n{HEADER}\n5"),
    "total": CLEAN + "Total,,1373.08,19\n",
    "total under the levels": CLEAN + "8,TOTAL,1373.08,19\n".replace("1373.08", "2373"),
    "total on top": f"{HEADER}\nTotal,,1373.08,19\n{BODY}",
    "unlabelled sums": CLEAN + ",,1373.08,19\n",
    "statistics": CLEAN + "\n,Mean,196.15,3.2\n,SD,466,1.5\n,N,7,6\n",
    "subtotals": CLEAN.replace("\n4", "\n,A Total,1257.33,8\n4")
    + ",B Total,115.75,11\n,Grand Total,1373.08,19\n",
    "source": CLEAN + "Source: sales, CRM, web",
    "footnotes": CLEAN + "Total,,1373.08,19\n\nSource: sales, CRM, web, app, post\n(7 rows)",
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_gives_the_clean_result_however_it_was_saved(opened, way):
    same(whole(opened(SAVED[way])), EXPECTED)


def test_what_is_set_aside_is_noted(opened):
    assert opened(CLEAN).notes == ()
    title, total = opened("Spend in 2026\n" + SAVED["total"]).notes
    assert "Spend in 2026" in title
    assert "Total, 1373.08" in total


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_western_encodings(opened, encoding):
    same(whole(opened(CLEAN, encoding)), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_symbols_do_not_mislead_the_choice_of_encoding(opened, encoding):
    dataset = opened(column([f"€{amount}.25" for amount in range(60)]), encoding)
    assert whole(dataset).x.tolist() == [amount + 0.25 for amount in range(60)]


def test_other_encodings_are_named(opened):
    text = CLEAN.replace("Süd", "Юг")
    assert whole(opened(text, "cp1251", encoding="cp1251")).region[1] == "Юг"
    for wrong in ("utf-8", "no such thing"):
        with pytest.raises(DataError, match="encoding="):
            opened(text, "cp1251", encoding=wrong)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([".11019", "760.", "1E-3", "+2"], [0.11019, 760, 0.001, 2]),
        (["14.08", "1,234", "1,234,567.5", "12,34,567"], [14.08, 1234, 1234567.5, 1234567]),
        (["14,08", "1.234", "1.234,5", "1 234,5"], [14.08, 1234, 1234.5, 1234.5]),
        (["14.08", "1.234.567", "1.234,5"], [14.08, 1234567, 1234.5]),
        (["1'234.5", "1\u202f234", "１２"], [1234.5, 1234, 12]),
        (["12%", "8.2 %", "-0.7%", "0"], [0.12, 0.082, -0.007, 0]),
        (["$1,200.50", "-$3", "($4.50)", "$ (5)", " $ -  "], [1200.5, -3, -4.5, -5, 0]),
        (["12,50 €", "€3", "−1.000,00 €"], [12.5, 3, -1000]),
        (["(3.5)", "4-", "−2", "'7"], [-3.5, -4, -2, 7]),
        (["(3)", "12", "(40)"], [-3, 12, -40]),
        (["(350)", "(12)"], [-350, -12]),
        (["(2)", "(7)", "99", "(1)"],) * 2,
        (["(0) never", *["(1)", "(2)", "3"] * 5],) * 2,
        (["1- poor", *["2-", "3-"] * 9],) * 2,
        (["1) poor", "2)", "3)"],) * 2,
        (["1:02:03", "-0:00:30", "2 days, 0:00:01"], [3723, -30, 172_801]),
        (["0:01:30", "Refused", "0:00:07"], ["90", "Refused", "7"]),
        (["7:30", "12:15"],) * 2,
        (["20.11.12", "20.45.67", "31.77.10"],) * 2,
        (["WAHR", "FALSCH", "WAHR"], [True, False, True]),
        (
            ["2024-01-05", "2024-01-05", "2024-02-30", "0000-00-00", "-99"],
            pd.to_datetime(["2024-01-05"] * 2 + [None] * 3),
        ),
        (["25/01/2024", "99/99/9999", "0"], pd.to_datetime(["2024-01-25", None, None])),
        (["25/01/2024", "01/26/2024"],) * 2,
        (
            ["2024/03/09 1:05:00 p. m. GMT-6", "2024/03/10 9:00:07 AM EST"],
            pd.to_datetime(["2024-03-09 13:05:00", "2024-03-10 09:00:07"]),
        ),
        (["1", "NA", "n/a", ".", "-", "#DIV/0!", "NULL", "NaN"], [1, *[nan] * 7]),
        (["1.5", "None", "2"], [1.5, nan, 2]),
        (["TRUE", "false", "True"], [True, False, True]),
        (["TRUE", "false", "True", "NA"], [1, 0, 1, nan]),
        (["NA", "None", "NA", "EU", "#N/A"], ["NA", "None", "NA", "EU", None]),
        (["1", "2", "None"], ["1", "2", "None"]),
        (["3,5", "4", "NA", "Refused", "2"], ["3.5", "4", None, "Refused", "2"]),
        (["0%", "1-25%", "100%"], ["0%", "1-25%", "100%"]),
        (["1,2", "3", "1,2,4"], ["1,2", "3", "1,2,4"]),
        (["12%", "13", "9%"], ["12%", "13", "9%"]),
        (["$5", "€6", "$7"], ["$5", "€6", "$7"]),
        (["90071992547409921", "90071992547409922"], ["90071992547409921", "90071992547409922"]),
        (["05/01/2024", "31/01/2024"], pd.to_datetime(["2024-01-05", "2024-01-31"])),
        (["5 May 2024", "6 May 2024"], pd.to_datetime(["2024-05-05", "2024-05-06"])),
        (["01/02/2024", "01/03/2024"], ["01/02/2024", "01/03/2024"]),
    ],
)
def test_cells(opened, cells, values):
    same(whole(opened(column(cells)), ["x"]), {"x": values})


def test_serial_numbers_are_dates_only_under_that_name(opened):
    frame = whole(opened("Date,pay\n45296,45296\n45297,45297\n"))
    same(frame, {"Date": pd.to_datetime(["2024-01-05", "2024-01-06"]), "pay": [45296, 45297]})


@pytest.mark.parametrize("mark", ".,")
def test_floats_come_back_exactly(tmp_path, mark):
    random = np.random.default_rng(1)
    values = random.normal(size=(300, 2)) * 10.0 ** random.integers(-300, 300, (300, 2))
    frame = pd.DataFrame(values, columns=["a", "b"]).assign(c=random.normal(size=300))
    frame.to_csv(tmp_path / "data.csv", sep=";", decimal=mark, index=False)
    same(whole(open_dataset(tmp_path / "data.csv")), frame)


def test_a_doubtful_decimal_mark_is_asked_about_only_when_it_matters(opened):
    text = column(["1.234", "950", "12.500"])
    dataset = opened(text)
    assert whole(dataset, ["id"]).id.tolist() == [0, 1, 2]
    with pytest.raises(AmbiguousDataError, match=r"1\.234 in 'x'") as caught:
        whole(dataset)
    answers = [Spec(response="x").merged(c.options) for c in caught.value.questions[0].choices]
    assert [whole(opened(text, decimal=spec.decimal)).x.tolist() for spec in answers] == [
        [1.234, 950, 12.5],
        [1234, 950, 12500],
    ]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x;y\n1.234;0,75\n2.500;2,25\n", [1234, 2500]),
        ("x;y\n1.234;0.75\n2.500;2.25\n", [1.234, 2.5]),
        ("x,y\n1.234,1\n2.500,2\n", [1.234, 2.5]),
        ('x,y\n"1,234",1\n950,2\n', [1234, 950]),
        ('x,y\n"1,234","0,75"\n950,"2,25"\n', [1.234, 950]),
        ('x,y\n"1,3",0.5\n2,2.5\n', ["1,3", "2"]),
        ("x;y\n1,5;1\n2;2\n", [1.5, 2]),
    ],
)
def test_the_rest_of_the_file_settles_the_decimal_mark(opened, text, values):
    assert whole(opened(text), ["x"]).x.tolist() == values


def test_files_from_r(opened):
    # write.csv(d) and write.table(d), for d = data.frame(region = c("NA", NA, "EU"), x = ...)
    rows = '"1","NA",1.5\n"2",NA,NA\n"3","EU",3\n'
    expected = {"Unnamed: 0": [1, 2, 3], "region": ["NA", None, "EU"], "x": [1.5, nan, 3]}
    same(whole(opened('"","region","x"\n' + rows)), expected)
    same(whole(opened(('"region","x"\n' + rows).replace(",", " "))), expected)


def test_quoted_cells_may_hold_anything(opened):
    said = ['a, "b"\n1,2\n' * 9 + "c", 'a 5" screen', "ok"]
    text = 'x,said\n1,"{}"\n2,{}\n3,{}\n'.format(said[0].replace('"', '""'), *said[1:])
    same(whole(opened(text)), {"x": [1, 2, 3], "said": said})


@pytest.mark.parametrize("last", ["Total,4.25,3", "Average,1.5,5", "Max,8,1", "New York,,"])
def test_a_last_row_that_only_sounds_like_a_summary_stays(opened, last):
    rows = ["Shell,1.5,3", "BP,9,5", "Esso,7.5,1", "Gulf Oil,8,2", "Eni,6.5,1", last]
    assert len(whole(opened("brand,a,b\n" + "\n".join(rows) + "\n"))) == 6


def test_a_first_row_of_refusals_is_data(opened):
    dataset = opened("a,b\nRefused,Refused\n1,2\n3,Refused\n2,2\n4,1\n")
    assert (len(whole(dataset)), dataset.notes) == (5, ())


def test_qualtrics_rows_become_labels(opened):
    ids = ",".join(['"{""ImportId"":""QID""}"'] * 4)
    dataset = opened(f"{HEADER}\nResponse ID,Where do you live?,Spend,Rate us\n{ids}\n{BODY}")
    same(whole(dataset), EXPECTED)
    assert dataset.columns["region"].label == "Where do you live?"


def test_a_label_that_repeats_keeps_its_name(opened):
    labels = "How fast were we?,How fair were we?,Would you return?" + ",Timing - Page Submit" * 5
    columns = opened(f"a,b,c,t1,t2,t3,t4,t5\n{labels}\n" + "1,2,3,4,5,6,7,8\n" * 3).columns
    assert columns["a"].label == "How fast were we?"
    assert columns["t2"].label == "t2 (Timing - Page Submit)"


def test_label_rows_are_found_beside_an_added_index(opened):
    rows = ["Response ID,Where do you live?,Spend,Rate us", *ROWS]
    dataset = opened(f",{HEADER}\n" + "".join(f"{at},{row}\n" for at, row in enumerate(rows)))
    same(whole(dataset, list(EXPECTED)), EXPECTED)


def test_answers_that_equal_numbered_names_stay(opened):
    assert whole(opened("1,2,3\n5,4,4\n1,2,3\n"))["1"].tolist() == [5, 1]


def test_surveymonkey_rows_are_joined(opened):
    dataset = opened(f"Respondent ID,Region?,Rate these,\n,Response,Price,Speed\n{BODY}")
    names = ["Respondent ID", "Region?", "Rate these - Price", "Rate these - Speed"]
    same(whole(dataset), dict(zip(names, EXPECTED.values(), strict=True)))


def test_group_names_tell_equal_names_apart(opened):
    dataset = opened("Rating,,Importance,\nPrice,Speed,Price,Speed\n1,2,3,4\n2,3,4,5\n")
    assert list(dataset.columns)[1:3] == ["Rating - Speed", "Importance - Price"]


def test_units_join_the_label(opened):
    assert opened(SAVED["units"]).columns["spend"].label == "spend (EUR)"


def test_blank_repeated_and_numeric_names(opened):
    dataset = opened(",x,x,x.1,2024\n0,1,2,3,4\n1,5,6,7,8\n")
    assert list(dataset.columns) == ["Unnamed: 0", "x", "x.2", "x.1", "2024"]
    assert list(opened("2023,2024\n1.5,2\n3,4\n").columns) == ["2023", "2024"]


def test_a_file_without_names_is_asked_about(opened):
    with pytest.raises(AmbiguousDataError, match="header_row=1"):
        opened(BODY)
    assert list(opened(BODY, header_row=1).columns) == ROWS[0].split(",")


def test_header_row_counts_blank_rows(opened):
    same(whole(opened("a,b,c,d\n1,2,3,4\n\n" + CLEAN, header_row=4)), EXPECTED)
    with pytest.raises(DataError, match="header_row=99"):
        opened(CLEAN, header_row=99)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("\n \n", "no rows"),
        (HEADER + "\n", "no rows"),
        (CLEAN + "8,Nor", "cut short"),
        (CLEAN.replace("West", '"West', 1), "line 6 .* never closed"),
        (CLEAN.replace("West", '"West'), "line 6 .* never closed"),
        (CLEAN.replace("1250.5", "1,250.5"), "Line 3 .* 5 cells"),
        ("a,b\n1,5,2\n2,5,3\n3,5,4\n", "Line 2 .* 3 cells"),
        ("<!DOCTYPE html>\n<p>Sign in, please</p>\n", "HTML"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(opened, text, cause):
    with pytest.raises(DataError, match=cause):
        whole(opened(text))


def test_pickling_and_fingerprint(opened):
    dataset = pickle.loads(pickle.dumps(opened(SAVED["total"])))
    same(whole(dataset), EXPECTED)
    assert dataset.fingerprint() == hashlib.sha256(SAVED["total"].encode()).hexdigest()


def test_a_change_to_the_file_is_never_half_seen(opened, tmp_path):
    dataset = opened(CLEAN)
    (tmp_path / "data.csv").write_text("id\n1\n")
    if isinstance(dataset, streams.StreamedTable):
        with pytest.raises(DataError, match="was changed"):
            whole(dataset)
    else:
        same(whole(dataset), EXPECTED)


def test_plain_tables_are_read_as_pandas_reads_them(tmp_path):
    random = np.random.default_rng(2)
    makers = [
        lambda n: random.integers(1, 6, n),
        lambda n: np.where(random.random(n) < 0.4, nan, random.integers(0, 11, n)),
        lambda n: random.lognormal(2, 2, n).round(random.integers(0, 5)),
        lambda n: np.sort(random.exponential(50, n)).round(1),
        lambda n: random.choice(["Good", "Average", "Poor", "Very good"], n),
        lambda n: np.array([f"Firm {number}" for number in random.permutation(n)]),
    ]
    for _ in range(60):
        rows = random.integers(8, 40)
        kinds = random.integers(len(makers), size=random.integers(2, 7))
        frame = pd.DataFrame({f"v{at}": makers[kind](rows) for at, kind in enumerate(kinds)})
        frame = frame.dropna(how="all").reset_index(drop=True)
        frame.to_csv(tmp_path / "data.csv", index=False)
        same(whole(open_dataset(tmp_path / "data.csv")), frame)


def test_reference_files_are_read_exactly(shared):
    paths = [*shared.glob("reference/**/*.csv"), shared / "surveys/credit_satisfaction.csv"]
    assert len(paths) > 10
    for path in paths:
        expected = pd.read_csv(path, dtype=str).map(lambda c: c if c[0].isalpha() else float(c))
        same(whole(open_dataset(path)), expected)
    dataset = open_dataset(shared / "surveys/three_header_rows.csv")
    assert len(whole(dataset)) == 40
    assert dataset.columns["Q1"].label == "How likely are you to recommend us?"


def test_a_long_file_is_parsed_once_and_read_as_a_short_one(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    rating, amount = rng.integers(1, 11, 600).astype(str), rng.normal(size=600).round(2).astype(str)

    def ending_in(cell, cells=rating):
        return [*cells[:-1], cell]

    columns = {
        "rating": rating,
        "amount": amount,
        "gaps": np.where(rng.random(600) < 0.3, "", rating),
        "late point": ending_in("2.5"),
        "late word": ending_in("refused", np.char.add("0", rating)),
        "doubtful": ending_in("1.234"),  # only the amounts show that this is no thousand
        "date": rng.integers(45_000, 45_100, 600).astype(str),
        "key": np.char.add("9" * 16, rating),
    }
    lines = pd.DataFrame(columns).to_csv(sep=";", index=False).splitlines()
    path = tmp_path / "data.csv"
    path.write_text("\n".join([*lines[:300], ";" * 7, *lines[300:], ""]))
    short = whole(open_dataset(path))
    assert short["doubtful"].iloc[-1] == 1.234 and short["date"].dtype.kind == "M"
    monkeypatch.setattr(text_records, "CHUNK_CHARACTERS", 2_000)
    assert_frame_equal(whole(open_dataset(path)), short, check_exact=True)

    parsed, table = [], text_records.Body.table
    monkeypatch.setattr(
        text_records.Body,
        "table",
        lambda body, chunk: parsed.append(chunk.line) or table(body, chunk),
    )
    monkeypatch.setattr(grids, "_FIRST_SUBTOTAL_ROWS", 30)
    short[["rating", "amount", "gaps"]].to_csv(path, index=False)
    monkeypatch.setattr(streams, "KEPT_BYTES", path.stat().st_size - 1)
    dataset = open_dataset(path)
    path.unlink()
    assert_frame_equal(whole(dataset), short[["rating", "amount", "gaps"]], check_exact=True)
    later = [line for line in parsed if line > 2]
    assert len(later) == len(set(later)) > 1


def test_a_late_accent_decides_the_encoding(opened, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 16)
    for saved_as in ("utf-8", "cp1252", "utf-16"):
        assert whole(opened(CLEAN, saved_as))["region"].tolist() == EXPECTED["region"]
