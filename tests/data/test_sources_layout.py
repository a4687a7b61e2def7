"""Rows that are not data, and data that look like such rows. All the tables are simulated."""

import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from pandas.testing import assert_frame_equal

from regreport.data.sources import grids, long_text, open_dataset, streams, text_records


def whole(dataset):
    return pd.concat(dataset.map("Reading", list(dataset.columns), lambda block: block))


def same(dataset, expected):
    assert_frame_equal(whole(dataset), pd.DataFrame(expected), check_dtype=False)


@pytest.fixture(params=["short", "long"])
def opened(request, tmp_path, monkeypatch):
    if request.param == "long":
        monkeypatch.setattr(text_records, "CHUNK_CHARACTERS", 150)

    def open_text(text):
        (tmp_path / "data.csv").write_text(text, encoding="utf-8")
        return open_dataset(tmp_path / "data.csv")

    return open_text


ANSWERS = {
    "id": [str(11800 + 7 * row) for row in range(12)],
    "yes": ["Ja", "Nee", "Ja"] * 4,
    "rating": list("534215534421"),
    "web": ["Web", "", "Web"] * 4,
    "post": ["", "Post"] * 6,
    "comment": [f"Remark number {row}" for row in range(12)],
}


@pytest.mark.parametrize(
    ("columns", "upper", "lower", "names"),
    [
        ("id yes yes", "ID,A,B", ",Response,Response", "ID,A,B"),
        ("yes yes", "A,B", "Response,Response", "A,B"),
        ("id comment", "ID,A", ",Open-Ended Response", "ID,A"),
        ("id yes yes", "ID,A,B", ",Odpowiedź,Odpowiedź", "ID,A,B"),
        ("id web post", "ID,Via,", ",Web,Post", "ID,Via - Web,Via - Post"),
        ("id web post", "ID,Via,Via", ",Web,Post", "ID,Via - Web,Via - Post"),
        ("id web post", "ID,Via,Unnamed: 2", ",Web,Post", "ID,Via - Web,Via - Post"),
        ("yes web post", "A,Via,", "Response,Web,Post", "A,Via - Web,Via - Post"),
        ("id yes rating rating", "ID,A,B,", ",Response,1,2", "ID,A,B - 1,B - 2"),
        ("id yes yes", "ID,A,", ",Cost,Range", "ID,A - Cost,A - Range"),
        ("yes rating rating rating", "A,B,,", "Response,X,Y,Z", "A,B - X,B - Y,B - Z"),
    ],
)
def test_surveymonkeys_second_row(opened, columns, upper, lower, names):
    rows = map(",".join, zip(*(ANSWERS[name] for name in columns.split()), strict=True))
    dataset = opened("\n".join([upper, lower, *rows, ""]))
    assert list(dataset.columns) == names.split(",")
    assert len(whole(dataset)) == 12
    assert not any(column.label for column in dataset.columns.values())


@pytest.mark.parametrize(
    "first",
    [
        "No answer,Not applicable,Prefer not to say,",
        "En osaa sanoa,Ei vastausta,En osaa sanoa,Ei vastausta",
        "Blorp,Blorp,Blorp,Blorp",
        "Vet inte,,,",
    ],
)
def test_a_first_row_of_non_answers_is_data_in_any_language(opened, first):
    dataset = opened(f"a,b,c,d\n{first}\n" + "1,2,3,4\n5,3,1,2\n2,2,4,1\n" * 3 + "4,4,Vet inte,4\n")
    assert (len(whole(dataset)), dataset.notes) == (11, ())


@pytest.mark.parametrize(
    "units", ["cm,cm,kg", "m/s,m/s,m/s", "points,points,years", "ohms,volts,watts"]
)
def test_units_are_not_non_answers(opened, units):
    dataset = opened(f"a,b,c\n{units}\n" + "1,2,3\n5,3,1\n2,2,4\n")
    assert dataset.columns["c"].label == f"c ({units.split(',')[2]})"


def depots(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(3, 15, random.integers(3, 7))
    n = sizes.sum()
    return pd.DataFrame(
        {
            "depot": [f"Depot {number}" for number in range(n)],
            "zone": np.repeat([f"Zone {letter}" for letter in "ABCDEF"[: len(sizes)]], sizes),
            "vans": random.integers(2, 40, n),
            "parcels": random.integers(100, 900, n),
            "fuel": random.lognormal(5, 0.5, n).round(2),
        }
    )


def with_subtotals(table, *, of="sum", above=False, zone=True, label="Razem", grand=None):
    def summary(rows, name):
        numbers = rows[["vans", "parcels", "fuel"]].agg(of).round(2)
        return pd.DataFrame([{"depot": label and f"{label} {name}", **numbers}])

    parts = []
    for name, rows in table.groupby("zone"):
        line = summary(rows, name).assign(zone=name if zone else None)
        parts += [line, rows] if above else [rows, line]
    total = [summary(table, "firma")]
    parts = total * (grand == "first") + parts + total * (grand == "last")
    return pd.concat(parts)[table.columns].to_csv(index=False)


@pytest.mark.parametrize(
    "way",
    [
        {},
        {"zone": False},
        {"label": None},
        {"above": True},
        {"of": "mean"},
        {"of": "mean", "above": True, "zone": False},
        {"grand": "last"},
        {"grand": "first"},
        {"grand": "last", "above": True},
        {"grand": "first", "above": True},
        {"grand": "last", "of": "mean"},
    ],
    ids=str,
)
def test_subtotals_are_found_by_arithmetic(opened, way):
    for seed in range(4):
        dataset = opened(with_subtotals(depots(seed), **way))
        same(dataset, depots(seed))
        assert "set aside" in dataset.notes[0]


@pytest.mark.parametrize("opened", ["long"], indirect=True)
def test_subtotals_past_the_first_rows_of_a_streamed_file(opened, monkeypatch):
    monkeypatch.setattr(streams, "KEPT_BYTES", 300)
    monkeypatch.setattr(long_text, "KEPT_GROWTH", 0)
    monkeypatch.setattr(grids, "_FIRST_SUBTOTAL_ROWS", 30)
    table = depots(7)
    assert len(table) > 40
    same(opened(with_subtotals(table)), table)


def test_subtotals_within_subtotals(opened):
    table = depots(7)
    halves = [rows for _, rows in table.groupby(table.zone > "Zone B")]
    first, second = (with_subtotals(rows, grand="last") for rows in halves)
    same(opened(first + second.partition("\n")[2]), table)


def test_one_subtotal_in_the_middle(opened):
    table = depots(7)
    line = pd.DataFrame([{"depot": "Yhteensä", **table.iloc[10:22, 2:].sum()}])
    same(opened(pd.concat([table[:22], line, table[22:]]).to_csv(index=False)), table)


def test_statistics_under_the_data_in_any_language(opened):
    table = depots(1)[["zone", "vans", "parcels"]]
    lines = table[["vans", "parcels"]].agg(["mean", "std", "count"]).round(2)
    lines = lines.assign(zone=["Keskiarvo", "Hajonta", "Lukumäärä"])
    same(opened(pd.concat([table, lines]).to_csv(index=False)), table)


@pytest.mark.parametrize("opened", ["short"], indirect=True)
def test_rows_that_add_up_by_chance_stay(opened):
    random = np.random.default_rng(12)
    for _ in range(60):
        n = random.integers(12, 60)
        counts = random.poisson(random.choice([0.4, 1, 3]), (n, 2))
        orders = random.geometric(0.5, n)
        for table in (
            pd.DataFrame(counts, columns=["a", "b"]),
            pd.DataFrame({"items": orders, "net": orders * 2.5, "tax": orders * 0.5}),
        ):
            assert len(whole(opened(table.to_csv(index=False)))) == n


def test_a_design_whose_last_step_is_the_sum_of_the_others_stays(opened):
    table = pd.DataFrame({"month": [1, 2, 3, 6] * 10, "well": ["yes", "no"] * 20})
    for each in (table, table.assign(pain=np.random.default_rng(3).integers(1, 9, 40))):
        same(opened(each.to_csv(index=False)), each)


def test_merged_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "data.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:D1", "Simulated depots")
        sheet.merge_range("A2:A3", "zone")
        sheet.merge_range("B2:B3", "vans")
        sheet.merge_range("C2:D2", "Rating")
        sheet.write_row("C3", ["care", "pace"])
        sheet.merge_range("A4:A6", "Coast")
        sheet.merge_range("A7:D7", "Opened this year")
        sheet.merge_range("A8:A9", "Hills")
        for row, cells in {4: [9, 1, 2], 5: [12], 6: [7, 5, 4], 8: [3, 2, 2], 9: [8, 4, 1]}.items():
            sheet.write_row(f"B{row}", cells)
        sheet.merge_range("C5:D5", 3)
    expected = {
        "zone": ["Coast"] * 3 + ["Hills"] * 2,
        "vans": [9, 12, 7, 3, 8],
        "Rating - care": [1, 3, 5, 2, 4],
        "Rating - pace": [2, 3, 4, 2, 1],
    }
    dataset = open_dataset(tmp_path / "data.xlsx")
    same(dataset, expected)
    assert "Opened this year" in dataset.notes[-1]


def test_merged_cells_in_an_opendocument_sheet(tmp_path):
    def cell(text, more=""):
        return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'  # noqa: E501

    rows = [
        cell("vans") + cell("zone"),
        cell(4) + cell("Coast", 'table:number-rows-spanned="2"'),
        cell(6) + "<table:covered-table-cell/>",
        cell(5) + cell("Hills"),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(tmp_path / "data.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><table:table table:name="Depots">'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
            + "</table:table></office:document-content>",
        )
    same(
        open_dataset(tmp_path / "data.ods"), {"vans": [4, 6, 5], "zone": ["Coast"] * 2 + ["Hills"]}
    )
