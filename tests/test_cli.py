import errno
import json
import os
import pickle
import re
import shlex
import subprocess
import sys
from inspect import signature

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import regreport as rr
from regreport.cli import run
from regreport.cli.commands import ANALYSIS_FLAGS, REPORT_FLAGS, study
from regreport.cli.flags import _for_cmd, flag_words
from regreport.cli.messages import explain
from regreport.errors import Choice, Question

QUICK = "--resamples 0 --sections findings"
BASIC = f"render data.csv --response y {QUICK}"


def ratings(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.integers(1, 8, (rows, 3)), columns=["q1", "q2", "price"])
    return data.assign(y=data.q1 + 0.5 * data.q2 + rng.normal(size=rows))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ratings().to_csv("data.csv", index=False)
    return tmp_path


@pytest.fixture
def cli(capsys):
    def call(line):
        code = run(shlex.split(line))
        return code, capsys.readouterr().err

    return call


def saved(cli, flags, source="data.csv --response y"):
    assert cli(f"render {source} {flags} --save-spec saved.toml") == (0, "")
    return rr.Spec.load("saved.toml")


def base_of(path):
    blocks = json.loads(path.read_bytes())["sections"][0]["blocks"]
    return next(block for block in blocks if block["kind"] == "key_figures")["items"][-1]["cell"]


def test_transforms_and_errors_are_flags(cli):
    spec = saved(cli, "--transform q1=quadratic 'pri*= log' --errors newey_west")
    assert (spec.transform, spec.errors) == ({"q1": "quadratic", "pri*": "log"}, "newey_west")
    assert "q1[square]" in rr.Analysis.from_spec("saved.toml").fit().table.index


def test_every_option_is_one_flag_with_the_specs_help(capsys):
    assert run(["render", "--help"]) == 0
    shown = capsys.readouterr().out
    starts = [line.split()[0] for line in shown.splitlines() if line.startswith("  --")]
    for name, field in (rr.Spec.model_fields | rr.ReportSpec.model_fields).items():
        if name != "report":
            assert starts.count(f"--{name.replace('_', '-')}") == 1
            assert "".join(field.description.split()) in "".join(shown.split())


def test_flags_reach_the_spec(cli):
    spec = saved(
        cli,
        "--predictors price 'q*' --include q1 --include q2 --intercept both --alpha-stay 0.05 "
        "--missing-codes 'q*=98,-9' price= --recode q1=top2 q2=1:5,2:4.5,x:y --resamples 50 "
        "--labels 'q1=Price, all in = fair' --groups Both=q1,q2 --model q1 price "
        """--where 'city="Paris, TX",007,Lyon' --where city=3 --date 2024-03-09 """
        "--colors '#112233' '#445566' --commentary 'findings=**Ours**'",
    )
    assert spec.options() | {"data": None} == {
        "data": None,
        "response": "y",
        "predictors": ["price", "q*"],
        "include": ["q1", "q2"],
        "intercept": "both",
        "alpha_stay": 0.05,
        "missing_codes": {"q*": [98, -9], "price": []},
        "recode": {"q1": "top2", "q2": {"1": 5, "2": 4.5, "x": "y"}},
        "resamples": 50,
        "labels": {"q1": "Price, all in = fair"},
        "groups": {"Both": ["q1", "q2"]},
        "where": {"city": ["Paris, TX", "007", "Lyon", 3]},
        "report": {
            "model": ["q1", "price"],
            "date": "2024-03-09",
            "colors": ["#112233", "#445566"],
            "commentary": {"findings": "**Ours**"},
        },
    }


@pytest.mark.parametrize(("typed", "model"), [("aic", "aic"), ("price", ("price",))])
def test_a_model_is_a_method_or_terms(cli, typed, model):
    assert saved(cli, f"--model {typed} --intercept false").report.model == model


def test_flags_override_a_spec_and_keep_its_other_entries(cli, folder):
    saved(cli, "--predictors q1 q2 --missing-codes q1=9 q2=9 --title Old --client Kept")
    (folder / "saved.toml").rename("first.toml")
    spec = saved(cli, "--predictors price --missing-codes q2=8 --title New", "first.toml")
    assert spec.predictors == ("price",)
    assert spec.missing_codes == {"q1": (9,), "q2": (8,)}
    assert (spec.report.title, spec.report.client) == ("New", "Kept")


AWKWARD = st.text(' ,:="-a1.é', min_size=1, max_size=6)
CODES = st.one_of(AWKWARD, st.integers(-99, 99), st.sampled_from([0.5, True]))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.dictionaries(AWKWARD, st.lists(CODES, max_size=3), min_size=1, max_size=2),
    st.dictionaries(AWKWARD, st.dictionaries(AWKWARD, CODES, min_size=1), min_size=1, max_size=2),
)
def test_printed_flags_read_back_as_the_same_options(codes, recode):
    flags = {flag.field_name: flag for flag in ANALYSIS_FLAGS + REPORT_FLAGS}
    for name, value in {"missing_codes": codes, "recode": recode}.items():
        assert flags[name].read(flag_words({name: value})[1:]) == value


def test_a_spec_runs_from_any_folder_and_on_other_data(cli, folder, monkeypatch):
    ratings(150, seed=1).to_csv("june.csv", index=False)
    assert cli(f"{BASIC} -o first.json --save-spec spec.toml") == (0, "")
    (folder / "elsewhere").mkdir()
    monkeypatch.chdir(folder / "elsewhere")
    assert cli("render ../spec.toml -o ../again.json") == (0, "")
    assert cli("render ../spec.toml --data ../june.csv -o ../june.json") == (0, "")
    assert (folder / "again.json").read_bytes() == (folder / "first.json").read_bytes()
    assert base_of(folder / "june.json")["value"] == 150


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        (f"{BASIC}", 2, "-o report.pdf"),
        ("render data.csv -o r.json", 2, "--response"),
        ("render --response y --predictors q1 data.csv -o r.json", 2, "straight after"),
        (f"{BASIC} --predictors prise -o r.json", 2, "Did you mean 'price'"),
        (f"{BASIC} --paper a5 -o r.json", 2, "'letter'"),
        (f"{BASIC} --labels q1 -o r.json", 2, "COLUMN=TEXT"),
        (f"{BASIC} --recode q1=1:2,3 -o r.json", 2, "OLD:NEW"),
        (f"{BASIC} --weigths w -o r.json", 2, "--weights"),
        (f"{BASIC} -o r.json --save-spec data.csv", 2, ".toml"),
        (f"{BASIC} -o r.json --save-spec nowhere/spec.toml", 5, "nowhere"),
        ("render absent.toml -o r.json", 2, "absent.toml"),
        ("render absent.csv --response y -o r.json", 3, "absent.csv"),
        (f"{BASIC} -o r.json -o r.rtf", 5, "r.rtf"),
        (f"{BASIC} -o r.json -o nowhere/r.pdf", 5, "nowhere"),
        (f"{BASIC} -o r.json -o r.pptx --slide-template data.csv", 5, "slide template"),
        ("study collinearity --rho 2 -o r.json", 2, "rho"),
        ("lab absent.csv", 2, "absent.csv"),
        ("lab data.csv --no-browser more.csv", 2, "one data file"),
        ("render data.csv --response q{brand} -o {brand}.json", 2, "--by brand"),
    ],
)
def test_a_mistake_is_one_message_and_nothing_is_written(cli, folder, line, code, words):
    returned, message = cli(line)
    assert returned == code
    assert words in message and message.count("Error") == 1
    assert [path.name for path in folder.iterdir()] == ["data.csv"]


def test_a_misspelt_key_in_a_spec_gets_a_suggestion(cli, folder):
    (folder / "spec.toml").write_text('data = "data.csv"\nresponse = "y"\nwieghts = "w"')
    code, message = cli("render spec.toml -o r.json")
    assert code == 2 and "Did you mean 'weights'?" in message


def test_no_output_replaces_an_input(cli, folder):
    ratings().to_excel("book.xlsx", index=False)
    (folder / "link.xlsx").hardlink_to("book.xlsx")
    (folder / "spec.toml").write_text('data = "book.xlsx"\nresponse = "y"')
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for line in (
        "render book.xlsx --response y -o ./book.xlsx",
        "render spec.toml -o link.xlsx",
        "render spec.toml --data data.csv -o book.xlsx",
        "render spec.toml --seed 2 --save-spec spec.toml",
        "render book.xlsx --response y -o {file}.xlsx",
        "render spec.toml book.csv data.csv -o {file}.xlsx",
    ):
        code, message = cli(line)
        assert code == 5 and "is an input" in message
    assert before == {path: path.read_bytes() for path in folder.iterdir()}


def test_a_question_is_settled_by_each_choice_as_printed(cli, folder):
    data = ratings()
    data.loc[:4, "q1"] = 99
    data.to_csv("data.csv", index=False)

    def choices(line):
        code, message = cli(line)
        assert code == 3
        return re.findall(r"(?m)(?:^ {7}.*\n)+", message)

    bases = []
    for flags in choices(f"{BASIC} -o r.json"):
        assert cli(f"{BASIC} -o r.json {flags}")[0] == 0
        bases.append(base_of(folder / "r.json")["value"])
    assert bases == [195, 200]

    spec = 'data = "data.csv"\nresponse = "y"\nresamples = 0\n'
    (folder / "spec.toml").write_text(spec)
    for lines, base in zip(choices("render spec.toml -o r.json"), bases, strict=True):
        (folder / "spec.toml").write_text(spec + lines)
        assert cli("render spec.toml --sections findings -o r.json")[0] == 0
        assert base_of(folder / "r.json")["value"] == base


def test_a_choice_for_a_spec_keeps_what_its_list_already_holds():
    question = Question("Which?", (Choice("As it is", {"numeric": ["q1"]}),))
    message = explain(rr.AmbiguousDataError([question]), rr.Spec(response="y", numeric=["q2"]))
    assert 'numeric = ["q2", "q1"]' in message


def test_strict_fails_on_what_is_otherwise_a_warning(cli, folder):
    data = ratings().assign(wave=["May", "June"] * 100)
    data.loc[data.wave == "June", "y"] = 0
    data.to_csv("data.csv", index=False)
    (folder / "r.json").write_text("last month")
    code, message = cli(f"{BASIC} --by wave --strict -o r.json --save-spec spec.toml")
    assert code == 4 and "June" in message
    assert (folder / "r.json").read_text() == "last month"
    assert {path.name for path in folder.iterdir()} == {"data.csv", "r.json"}
    data.loc[[1, 3, 5], "y"] = [4, 5, 6]
    data.to_csv("data.csv", index=False)
    code, message = cli(f"{BASIC} --by wave --missing-codes y= --strict -o {{segment}}.json")
    assert code == 6 and "look broken" in message
    assert {path.name for path in folder.iterdir()} == {"data.csv", "r.json", "May.json"}

    code, message = cli(f"{BASIC} --by wave -o r.json")
    assert code == 0 and message.startswith("Warning: ") and "June" in message
    assert base_of(folder / "r.json")["value"] == 100  # the broken wave is left out


def test_a_batch_of_files_names_the_one_that_failed(cli, folder):
    ratings(120).to_csv("more.csv", index=False)
    ratings().drop(columns="y").to_csv("bad.csv", index=False)
    (folder / "~$more.csv").write_text("a lock file")
    code, message = cli(f"render '*.csv' --response y {QUICK} --jobs 1 -o out/{{file}}.json")
    assert code == 6
    assert "Error: bad.csv: " in message and "1 of 3 reports failed" in message
    bases = {path.stem: base_of(path)["value"] for path in (folder / "out").iterdir()}
    assert bases == {"data": 200, "more": 120}


def test_an_interrupt_exits_with_130(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(rr.Analysis, "audit", interrupt)
    code, message = cli(f"{BASIC} -o r.json")
    assert (code, message.strip()) == (130, "Interrupted.")


def test_an_unexpected_end_of_file_is_no_interrupt(cli, monkeypatch):
    monkeypatch.setattr(rr.Analysis, "audit", lambda _: pickle.loads(b""))
    with pytest.raises(EOFError):
        cli(f"{BASIC} -o r.json")


@pytest.mark.parametrize(
    ("error", "code", "words"),
    [
        (MemoryError(), 3, "Memory ran out"),
        (OSError(errno.ENOMEM, "Cannot allocate"), 3, "Memory ran out"),
        (OSError(errno.ENOSPC, "No space"), 5, "No space"),
    ],
)
def test_running_short_is_a_message(cli, monkeypatch, error, code, words):
    def fail(*_):
        raise error

    monkeypatch.setattr(rr.Report, "render", fail)
    returned, message = cli(f"{BASIC} -o r.json")
    assert returned == code and words in message


def test_a_log_that_cannot_be_written_is_no_failure(folder, monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as log, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", log)
        assert run(shlex.split(f"{BASIC} -o r.json")) == 0
    assert base_of(folder / "r.json")["value"] == 200


def test_flags_for_windows_are_quoted_from_its_shell():
    words = ["q*=99", "team=R&D", 'city="A, B"', "a b\\"]
    assert [*map(_for_cmd, words)] == ["q*=99", '"team=R&D"', '"city=""A, B"""', '"a b\\\\"']


def test_a_spec_of_a_correlation_matrix_runs(cli, folder):
    ratings().corr().to_csv("matrix.csv")
    (folder / "spec.toml").write_text('data = "matrix.csv"\nresponse = "y"\ncorrelation_n = 200')
    assert cli("render spec.toml --sections findings -o r.json") == (0, "")


def test_the_demo_writes_html_and_pdf(cli, folder):
    assert cli("demo --sections findings --client 'The client'") == (0, "")
    assert "The client" in (folder / "demo.html").read_text(encoding="utf-8")
    assert (folder / "demo.pdf").read_bytes().startswith(b"%PDF")


def test_a_study_takes_its_parameters(cli, folder):
    assert cli("study collinearity --rho 0.5 --n 200 --seed 3 -o r.json") == (0, "")
    expected = rr.studies.collinearity(0.5, 200, 3).report().render(".json")
    assert (folder / "r.json").read_bytes() == expected[".json"]


@pytest.mark.parametrize(("typed", "law"), [("normal", "normal"), ("-1 2", ("-1", "2"))])
def test_beals_flags_reach_the_study(cli, monkeypatch, typed, law):
    calls = []

    def beal(*args, **options):
        calls.append((args, options))
        raise rr.SpecError("far enough")

    monkeypatch.setattr(rr.studies, "beal", beal)
    cli(f"study beal --n 50 --noise 3 --coefficients {typed} -o r.json")
    assert calls == [((50, 1), {"noise": 3, "coefficients": law})]


@pytest.mark.parametrize("name", ["beal", "collinearity"])
def test_a_studys_flags_have_its_own_defaults(name):
    own = signature(getattr(rr.studies, name)).parameters
    flags = {flag.name: flag.default for flag in study.commands[name].params if flag.name in own}
    flags.pop("coefficients", None)
    assert len(flags) == 3 and flags == {name: own[name].default for name in flags}


def test_help_and_mistakes_in_the_flags_load_no_numerical_library():
    lines = ["--help", "--version", "render --help", "study beal -h", "lab --help", "rendre"]
    lines += [f"{BASIC} --paper a5 -o r.pdf", "render data.csv -o r.pdf", "demo --deck long"]
    code = (
        f"import sys; from regreport.cli import run; codes = [run(x.split()) for x in {lines}];"
        "print([*map(int, codes)], {'numpy', 'pandas', 'numba', 'pyarrow'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == "[0, 0, 0, 0, 0, 2, 2, 2, 2] set()"


def test_a_trackers_flags_reach_the_spec(cli, folder):
    spec = saved(
        cli,
        "--predictors 'q5_*_{brand}' --recode 'q4{brand}=nps' --by brand --focus 7 --wave date "
        "--period quarter --deck full --word-template house.dotx",
        "data.csv --response 'q4{brand}'",
    )
    assert (spec.response, spec.predictors) == ("q4{brand}", ("q5_*_{brand}",))
    assert (spec.recode, spec.wave, spec.period) == ({"q4{brand}": "nps"}, "date", "quarter")
    report = spec.report
    assert (report.focus, report.deck, report.word_template) == ("7", "full", folder / "house.dotx")


def test_an_output_may_name_the_segments_by_their_column(cli, folder):
    ratings().assign(brand=["Ace", "Bolt"] * 100).to_csv("data.csv", index=False)
    assert cli(f"{BASIC} --by brand --jobs 1 -o out/{{brand}}.json")[0] == 0
    assert {path.name for path in (folder / "out").iterdir()} == {"Ace.json", "Bolt.json"}
