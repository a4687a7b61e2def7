"""Markers are planted in simulated files, and looked for in every format."""

import json
import re
import zipfile
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pypdf import PdfReader

import regreport as rr
from regreport import batch
from regreport.document.blocks import Figure
from regreport.document.views import blocks_of
from regreport.stats.analyses.disclosure import public_spec, publishable
from regreport.stats.analyses.microaggregation import grouped_points
from tests.document.cases import blocks, linear, section, table, words

MARK = "zqx"


def staff(n=240, **rare):
    """`rare` gives the number of rows in each further team."""
    frame = linear([1, 0.5], n=n, seed=5)
    frame["team"] = np.resize(["Depot", "Depot", "Office", "Shop"], n)
    extra = [name for name, rows in rare.items() for _ in range(rows)]
    frame.loc[: len(extra) - 1, "team"] = extra
    return frame


def analyse(data, **options):
    return rr.Analysis(data, "y", **{"resamples": 0} | options)


def whole(data, **options):
    return analyse(data, **options).report().document


def contents(content):
    """The text of a file, and of every file inside it."""
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(BytesIO(content))
        return " ".join(contents(archive.read(name)) for name in archive.namelist())
    if content.startswith(b"%PDF"):
        pdf = PdfReader(BytesIO(content))
        attached = [contents(file) for files in pdf.attachments.values() for file in files]
        return " ".join([*(page.extract_text() for page in pdf.pages), *attached])
    return re.sub(r"base64,[\w+/=]+", "", content.decode("latin-1"))


def test_no_format_holds_a_marker(tmp_path):
    frame = staff(zqxowner=1, zqxcook=2).round(3).astype({"x2": object})
    frame["site"] = np.resize(["East", "West"], len(frame))
    frame.loc[20:21, "site"] = "zqxisland"
    frame["zqxflag"] = (frame.index % 100 == 30).astype(int)
    frame.loc[40:42, "x2"] = ["ring zqxann", "zqxbob said two", 7654.321]
    frame.loc[0, "y"] = 9.87654
    path = tmp_path / "zqxfolder" / "staff.csv"
    path.parent.mkdir()
    path.write_text(f"Made by zqxeve\n\n{frame.to_csv(index=False)}\nSource: zqxagency\n")
    analysis = analyse(
        path,
        by="site",
        missing_codes={"x2": ["ring zqxann", 7654.321]},
        recode={"x2": {"zqxbob said two": 2}},
    )
    report = analysis.report(deck="full")
    for suffix, content in report.render(".html", ".pdf", ".pptx", ".xlsx", ".json").items():
        text = contents(content)
        assert "Depot" in text, suffix
        assert "To protect respondents" in text, suffix
        assert not re.findall(rf"{MARK}\w{{3,}}|7654\.3|9\.8765", text), suffix

    own = repr(
        [blocks_of(each) for each in (analysis.audit(), analysis.fit(), analysis.segments())]
    )
    for name in ("owner", "cook", "island", "flag", "ann", "bob", "eve", "agency"):
        assert MARK + name in own


@pytest.mark.parametrize(
    ("rare", "pooled"),
    [({"zqxa": 1}, "Depot"), ({"zqxa": 2, "zqxb": 2}, "Depot"), ({"zqxa": 4, "zqxb": 1}, "Z")],
)
def test_the_report_is_that_of_the_merged_categories(rare, pooled):
    frame = staff(**rare)
    frame.loc[0, "y"] += 4
    merged = frame.replace({"team": dict.fromkeys(rare, pooled)})
    report, ols = whole(frame), smf.ols("y ~ x1 + x2 + team", merged).fit()
    shown = table(section(report, "regression"), "Coefficients of the full")
    assert sorted(shown["Estimate"]) == pytest.approx(sorted(ols.params))
    assert MARK not in report.model_dump_json()
    assert "fewer than 5 cases are not named" in words(report.sections[0])


def test_the_report_does_not_show_which_row_has_the_rare_category():
    """Both rows are otherwise in the largest category, so no arithmetic can tell them apart."""
    frames = [staff(), staff()]
    frames[0].loc[0, "team"], frames[1].loc[41, "team"] = "Owner", "Owner"
    first, second = (whole(frame).model_dump_json(include={"sections"}) for frame in frames)
    assert first == second


def test_a_rare_first_level_of_a_declared_order_is_not_named():
    frame = staff(n=40, zqxa=3)
    frame["team"] = pd.Categorical(frame["team"], ["zqxa", "Depot", "Office", "Shop"])
    assert "team[Depot]" in analyse(frame).fit().table.index
    assert MARK not in whole(frame).model_dump_json()


@pytest.mark.parametrize(("min_base", "named"), [(1, True), (5, True), (6, False)])
def test_the_minimum_base_is_the_least_that_is_shown(min_base, named):
    report = analyse(staff(zqxa=5)).report(min_base=min_base).document
    assert (MARK in report.model_dump_json()) == named
    assert ("To protect" in words(*report.sections)) != named


@pytest.mark.parametrize(("usual", "rare"), [(0, 1), (1, 0), (0, 812.5), ("No", "Yes")])
def test_a_predictor_that_few_vary_on_is_withheld(usual, rare):
    frame = staff()
    frame["zqxbonus"] = [rare if row % 60 == 7 else usual for row in frame.index]
    report = whole(frame)
    assert MARK not in report.model_dump_json()
    assert "leaves out 1 predictor" in words(report.sections[0])
    frame.loc[8, "zqxbonus"] = rare
    assert MARK in whole(frame).model_dump_json()


def test_a_respondent_with_many_rows_counts_once():
    frame = staff(n=800, zqxa=32).assign(person=lambda f: f.index // 8)
    frame["wave"] = np.where(frame.index < 768, np.resize(["May", "June"], 800), "zqxpilot")
    assert MARK not in whole(frame, cluster="person", by="wave").model_dump_json()
    unclustered = whole(frame.drop(columns="person"), by="wave").model_dump_json()
    assert "zqxa" in unclustered
    assert "zqxpilot" in unclustered


def test_frequencies_count_as_cases():
    frame = staff(zqxa=1, zqxb=1).assign(copies=1)
    frame.loc[0, "copies"] = 5
    text = whole(frame, weights="copies", weight_kind="frequency").model_dump_json()
    assert "zqxa" in text
    assert "zqxb" not in text


def test_imputed_answers_do_not_count():
    frame = staff(zqxa=4)
    frame.loc[100:160, "team"] = None
    assert MARK not in whole(frame, missing="impute").model_dump_json()


def test_a_base_is_counted_across_blocks():
    import dask.dataframe as dd

    frame = staff().assign(late=lambda f: 1 * (f.index >= 180))
    frame.loc[[3, 70, 130, 190, 230], "team"] = "Yard"
    frame.loc[[4, 231], "team"] = "zqxa"
    text = whole(dd.from_pandas(frame, npartitions=4)).model_dump_json()
    assert MARK not in text
    assert "Yard" in text
    assert "leaves out" not in text


def test_a_tiny_segment_is_neither_written_nor_left_over(tmp_path):
    frame = staff(zqxa=3)
    analysis = analyse(frame, by="team")
    outcomes = batch.render(analysis, tmp_path / "{segment}.json", jobs=1)
    assert [outcome.name for outcome in outcomes if outcome.error] == ["zqxa"]
    assert {path.stem for path in tmp_path.iterdir()} == {"Depot", "Office", "Shop"}
    report = analysis.report().document
    assert "One segment with too few cases is left out and not named" in words(*report.sections)
    means = table(section(report, "data"), "How each")["Mean"]
    assert means["y"] == pytest.approx(frame["y"][3:].mean())


def test_a_segments_report_does_not_quote_what_was_recoded_into_it():
    frame = staff(zqxa=1, zqxb=1)
    analysis = analyse(frame, by="team", recode={"team": {"zqxa": "Shop", "zqxb": "Shop"}})
    report = analysis.segment("Shop").report().document
    assert report.subtitle.endswith("team: Shop")
    assert MARK not in report.model_dump_json()


def test_a_driver_that_few_in_a_segment_vary_on_has_no_share_there():
    frame = staff().assign(award=lambda f: 1 * (f.index % 3 == 0))
    frame.loc[frame["team"] == "Shop", "award"] = [1] + [0] * 59
    shares = table(section(whole(frame, by="team"), "importance"), "Theil share in")
    assert shares.loc["award"][1:].isna().to_dict() == {
        "Depot": False,
        "Office": False,
        "Shop": True,
    }


def test_a_response_that_few_vary_on_gets_no_report():
    analysis = analyse(staff().assign(y=lambda f: 1 * (f.index % 80 == 0)))
    with pytest.raises(rr.DataError, match="min_base"):
        analysis.report()
    assert analysis.report(min_base=3).document.sections


def test_the_questionnaires_own_codes_are_still_recorded():
    frame = staff().astype({"x2": object})
    frame.loc[:1, "x2"] = [999, "Don't know"]
    report = whole(frame, missing_codes={"x2": [999, "Don't know"]})
    assert rr.Spec.from_toml(report.provenance.spec).missing_codes == {"x2": (999, "Don't know")}
    assert "withheld" not in json.dumps(report.model_dump(mode="json"))


@pytest.mark.parametrize("score", [3, 4])
@pytest.mark.parametrize("column", ["mood", "y"])
def test_a_scored_stray_does_not_name_the_end_of_its_scale(column, score):
    frame, scores = staff(), {"Poor": 1, "Fair": 2, "Good": 3, "zqx loved it": score}
    frame[column] = pd.qcut(frame["y"], 3, list(scores)[:3]).astype(object)
    frame.loc[5, column] = "zqx loved it"
    text = whole(frame, recode={column: scores}).model_dump_json()
    assert MARK not in text
    assert "1 = Poor to " + ("3 = Good" if score == 3 else "4;") in text


def test_an_effect_plot_keeps_to_the_reports_minimum_base():
    frame = staff()
    report = analyse(frame, transform={"x1": "quadratic"}).report(min_base=40).document
    (line,) = blocks(section(report, "regression"), Figure)[0].chart.lines
    assert (frame["x1"] <= line.x[0]).sum() >= 40 <= (frame["x1"] >= line.x[-1]).sum()
    assert table(section(report, "data"), "How each").at["x1", "Read as"].endswith("quadratic")


def test_no_point_of_a_residual_plot_is_one_case():
    frame = staff()
    frame.loc[9, "y"] += 30
    largest = analyse(frame).fit().diagnostics()["studentized"].max()
    for panel in blocks(section(whole(frame), "residuals"), Figure)[-1].chart.panels:
        assert min(panel.counts) >= 5
        assert sum(panel.counts) == len(frame)
        assert max(panel.y) < largest / 3


@pytest.mark.parametrize("seed", range(5))
def test_every_group_of_points_has_enough_different_people(seed):
    random = np.random.default_rng(seed)
    people = np.repeat(np.arange(60), 7)
    points = random.standard_t(3, (60, 2))[people]
    means, counts = grouped_points(points, people, 5)
    assert len(means) > 4
    assert min(counts) > 3 * 7 + 1  # only the people at a group's edges can be split
    np.testing.assert_allclose(np.average(means, axis=0, weights=counts), points.mean(axis=0))


@pytest.mark.parametrize("option", ["by", "wave"])
def test_the_few_cases_in_no_segment_or_wave_are_left_out_of_the_totals(option):
    frame = linear([1, 0.5], n=240, seed=5).assign(group=np.resize([1.0, 2.0], 240))
    for lacking, used in ((2, 238), (6, 240)):
        frame.loc[240 - lacking :, "group"] = np.nan
        problem = rr.Analysis(frame, "y", **{option: "group"})._problem
        assert publishable(problem, 5).sampling.rows == used
        assert problem.sampling.rows == 240


@pytest.mark.parametrize(("lacking", "other"), [("round", "team"), ("team", "round")])
def test_a_segment_less_its_waves_gives_nobody_away(lacking, other):
    frame = linear([1, 0.5], n=240, seed=5)
    frame = frame.assign(team=np.resize([1.0, 2.0], 240), round=np.repeat([1.0, 2.0], 120))
    many, (alone, *_) = (frame.index[frame[other] == value] for value in (1, 2))
    frame.loc[[*many[:20], alone], lacking] = np.nan
    analysis = rr.Analysis(frame, "y", by="team", wave="round")
    means = table(section(analysis.report().document, "data"), "How each")["Mean"]
    assert means["y"] == pytest.approx(frame["y"].drop(alone).mean())


@pytest.mark.parametrize(("cluster", "units"), [("respondent", "respondents"), ("shop", "groups")])
def test_clusters_are_called_what_they_are(cluster, units):
    frame = linear([1, 0.5], n=240, seed=5).assign(**{cluster: np.arange(240) % 4})
    with pytest.raises(rr.DataError, match=f"fewer than 5 {units}"):
        rr.Analysis(frame, "y", cluster=cluster).report()


def test_a_list_of_common_answers_in_recode_is_not_withheld():
    frame = staff().assign(item=np.resize([1, 2, 3, 4, 5], 240))
    own = rr.Analysis(frame, "y", recode={"item": {"1, 2": 1}})
    assert public_spec(own._problem, own.spec).recode == {"item": {"1, 2": 1}}
