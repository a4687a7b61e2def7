import datetime
import random
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest

import regreport as rr

VERSION_1 = Path(__file__).with_name("spec_version_1.toml")


def test_a_version_1_file_opens_whole():
    spec = rr.Spec.load(VERSION_1)
    assert spec.data == VERSION_1.parent / "data" / "june.xlsx"
    assert spec.recode == {"q4": {"1": 5, "2": 4.5, "Other": "Rest"}, "q8": "top2"}
    assert spec.missing_codes == {"q*": (99, "n/a"), "age": ()}
    assert spec.report.date == datetime.date(2027, 1, 15)
    assert spec.report.logo == VERSION_1.parent / "brand" / "logo.png"
    assert rr.Spec.from_toml(spec.to_toml(VERSION_1.parent), VERSION_1.parent) == spec


def test_no_key_of_the_version_1_file_is_lost():
    written, options = tomllib.loads(VERSION_1.read_text()), rr.Spec.load(VERSION_1).options()
    assert set(options) == set(written) - {"version"} | {"family"}
    assert set(options["report"]) == set(written["report"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('response = "y"\npredicters = ["x"]', "Did you mean 'predictors'"),
        ('response = "y"\n[report]\ntitel = "T"', "Did you mean 'title'"),
        ('response = "y"\n[report]\nweights = "w"', "option of the analysis"),
        ('response = "y"\nalpha_enter = 15', "less than or equal to 1"),
        ('response = "y"\nversion = 3', "Upgrade"),
        ("response = y", "not valid TOML"),
        ("", "'response' is required"),
    ],
)
def test_a_wrong_file_says_what_is_wrong(text, message):
    with pytest.raises(rr.SpecError, match=message):
        rr.Spec.from_toml(text)


def test_merging_adds_to_what_is_set():
    spec = rr.Spec.of({"response": "y", "numeric": "a", "missing_codes": {"a": 9}})
    merged = spec.merged({"numeric": ["b"], "missing_codes": {"b": []}})
    assert (merged.numeric, merged.missing_codes) == (("a", "b"), {"a": (9,), "b": ()})


def test_only_our_errors_come_out_of_a_mangled_file():
    generator, lines = random.Random(0), VERSION_1.read_text().splitlines()
    values = [
        "[]",
        "{}",
        "[[1]]",
        "nan",
        "-1",
        "1e400",
        '""',
        '"\\u0000"',
        "07:00:00",
        "{a = {}}",
        "true",
    ]
    opened = 0
    for _ in range(1500):
        mangled = list(lines)
        for place in generator.sample(range(len(lines)), 2):
            name = generator.choice([lines[place].partition("=")[0], "report", "version"])
            mangled[place] = generator.choice(["", f"{name} = {generator.choice(values)}"])
        with suppress(rr.RegreportError):
            opened += bool(rr.Spec.from_toml("\n".join(mangled)).to_toml())
    assert 100 < opened < 1400
