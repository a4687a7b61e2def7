"""Labels: long, alike, equal or full of markup."""

from functools import cache
from pathlib import Path

import pytest

from regreport.data.phrases import Mention, Sentence
from regreport.document.blocks import Figure, Table
from regreport.document.language.naming import names_of
from regreport.document.language.shortening import LONGEST_NAME, clip, short_forms
from regreport.document.language.wording import percent, portion, series
from regreport.errors import UndefinedError
from tests.document.cases import (
    STEM,
    analysis,
    blocks,
    document,
    edge,
    linear,
    long_labels,
    only,
    section,
    table,
    words,
)


def names(*labels, response="y"):
    given = {f"x{i + 1}": label for i, label in enumerate(labels)} | {"y": response}
    return names_of(analysis(linear([1] * len(labels), n=20), labels=given).audit().problem)


def drivers(found):
    return [label for name, label in found.short.items() if name != "y"]


@cache
def fifty():
    return long_labels().report()


def test_a_common_stem_is_said_once():
    sections = fifty().document.sections
    assert sum(part.model_dump_json().count(STEM) for part in sections) == 1
    assert STEM in blocks(sections[0], Figure)[0].note


def test_fifty_predictors_are_all_there_in_under_two_megabytes():
    report = fifty().document
    everyone = {f"Aspect no. {i + 1}" for i in range(50)}
    for name, title in (
        ("importance", "Measures"),
        ("regression", "Coefficients of the full"),
        ("correlations", "Each predictor"),
        ("data", "How each"),
    ):
        assert everyone <= set(table(section(report, name), title).index)
    assert "Not shown: 35 other drivers" in words(report.sections[0])
    assert len(fifty().render(".html")[".html"]) < 2_000_000


def test_sampled_shares_are_declared_with_their_error_wherever_they_appear():
    for name in ("findings", "priorities", "importance"):
        for exhibit in blocks(section(fifty().document, name), Figure | Table):
            assert "Shares are estimated by sampling" in exhibit.note
            assert "of a percentage point" in exhibit.note


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (
            [f"{STEM}: Staff: speed", f"{STEM}: Staff: manner", f"{STEM}: Price", "Age"],
            ["Staff: speed", "Staff: manner", "Price", "Age"],
        ),
        ([f"Price - {STEM}", f"Speed - {STEM}"], ["Price", "Speed"]),
        ([f"{STEM} price", f"{STEM} speed", f"{STEM} staff"], ["Price", "Speed", "Staff"]),
        ([f"x1. {STEM}? Price", f"x2. {STEM}? Speed"], ["Price", "Speed"]),
        (
            ["How satisfied are you with: - Price", "How satisfied are you with: - Speed"],
            ["Price", "Speed"],
        ),
        (["Price", "price", "Speed"], ["Price (x1)", "price (x2)", "Speed"]),
        (
            [f"{STEM}: Price", f"{STEM}: Speed", f"Again: {STEM}: Price", f"Again: {STEM}: Speed"],
            ["Price (x1)", "Speed (x2)", "Price (x3)", "Speed (x4)"],
        ),
    ],
)
def test_labels_lose_what_they_share_and_stay_distinct(labels, expected):
    assert drivers(names(*labels)) == expected


def test_short_labels_keep_what_they_share():
    labels = ["Cleanliness of washrooms - men", "Cleanliness of washrooms - women"]
    found = names(*labels)
    assert (drivers(found), found.stems) == (labels, "")


@pytest.mark.parametrize("label", [STEM, "字" * 176])
def test_equal_long_labels_are_cut_and_told_apart(label):
    found = names(label, label, response=label)
    assert len(set(found.short.values())) == 3
    assert max(map(len, found.short.values())) <= LONGEST_NAME + len(" (x1)")
    assert found.whole["x1"] == f"{label} (x1)"


def test_markup_in_labels_stays_as_typed():
    typed = ["<b>", "$x$", "#3", "=SUM(A1)", "{{ 7*7 }}", "**a** [b](http://c)"]
    labels = {f"x{i + 1}": label for i, label in enumerate(typed)}
    frame = linear([0.2, 0.3, 0.4, 0.5, 0.6, 2])
    findings = analysis(frame, labels=labels).report(sections="findings").document.sections[0]
    assert {bar.label for bar in blocks(findings, Figure)[0].chart.bars} == set(typed)
    assert "“**a** [b](http://c)” has the largest share" in words(findings)


def test_numbers_and_lists_in_words():
    assert [percent(x) for x in (0, 0.001, 0.494, 0.9999, 1)] == [
        "0%",
        "under 1%",
        "49%",
        "over 99%",
        "100%",
    ]
    assert [series("abcdef"[:n], most=4) for n in (1, 2, 4, 5)] == [
        "a",
        "a and b",
        "a, b, c and d",
        "a, b, c and two others",
    ]
    assert [portion(*pair, "term") for pair in ((1, 1), (0, 2), (2, 2), (0, 3), (12, 12))] == [
        "the one term",
        "neither term",
        "both terms",
        "none of the three terms",
        "all 12 terms",
    ]


def test_items_that_follow_several_stems_keep_what_tells_them_apart():
    stems = [
        "Thinking of your last visit, how important to you is:",
        "And how satisfied were you with:",
    ]
    found = names(*(f"{stem} {item}" for stem in stems for item in ("Price", "Speed")))
    assert drivers(found)[::2] == [
        "…how important to you is: Price",
        "…how satisfied were you with: Price",
    ]


def test_an_error_is_quoted_by_its_cause_alone():
    names = names_of(edge("exact fit").correlations().problem)
    facts = {key: Mention(x, repr(x)) for key, x in {"y": "y", "a": "x1", "b": "x2"}.items()}
    error = UndefinedError(Sentence("{y} is made of {a} and {b}.", **facts), "Leave one out.")
    assert str(error) == "'y' is made of 'x1' and 'x2'. Leave one out."
    assert names.said(error) == "“y” is made of “x1” and “x2”."
    assert "leave them out" not in words(*document("exact fit").sections)


def test_a_hebrew_label_does_not_turn_round_the_figure_after_it():
    said = words(only("findings", linear([1, 0.5, 0]), labels={"x2": "שירות"}))
    assert "“שירות”\N{LEFT-TO-RIGHT MARK} (" in said
    assert "“x1”\N{LEFT-TO-RIGHT MARK}" not in said


def test_long_questions_get_short_forms_that_are_whole_phrases():
    questions = Path(__file__).with_name("long_questions.txt").read_text("utf-8").splitlines()
    short = list(short_forms(dict(enumerate(questions)), reworded=True).values())
    assert len(set(short)) == len(questions) == 35
    for label in short:
        assert len(label) <= LONGEST_NAME
        assert label.count("(") == label.count(")")
        assert label.split()[-1] not in ("the", "of", "and", "to", "with", "that", "a", "my")
    assert [label for label in short if label.endswith("…")] == [
        "Die Mitarbeiterinnen und Mitarbeiter im Kundendienst waren…"
    ]
    assert {
        "Accuracy of your monthly bill",
        "Cleanliness of the fitting rooms and toilets",
        "Likelihood to recommend Northwind to a friend or colleague",
        "Easy to find the information you were looking for on our website",
        "The time it took to get a clear answer to my question … by phone",
        "The time it took to get a clear answer to my question … by email",
        "Comfort of the seating in the departure lounge",
        "I never have to wait more than a few minutes in the queue",
    } <= set(short)


@pytest.mark.parametrize("length", range(20, 80, 3))
def test_a_clipped_label_leaves_no_bracket_open(length):
    cut = clip(
        "Comfort of seats (space, cleanliness and access to power) in the lounge [T2]", length
    )
    assert len(cut) <= length
    assert (cut.count("("), cut.count("[")) == (cut.count(")"), cut.count("]"))


@pytest.mark.parametrize("form", ["{} - Acme", "Acme: {}", "{} (Acme)", "Rate Acme [{}]"])
def test_a_brand_that_every_label_has_is_said_once(form):
    found = names(*map(form.format, ["Price", "Speed", "Range"]))
    assert drivers(found) == ["Price", "Speed", "Range"]
    assert "Acme" in found.stems


def test_only_plain_noun_phrases_go_without_quotation_marks():
    found = names("Value for money", "Speed", "Clear bills", "Terms and fees", response="Loyalty")
    assert (found.response, found.quote("x1")) == ("Loyalty", "Value for money")
    assert found.listed(["x1", "x2"]) == "Value for money and Speed"
    assert found.listed(["x2", "x4"]) == "“Speed” and “Terms and fees”"
    statements = names("Reliable", "I like them", "Low prices", "older")
    assert statements.quote("x3") == "“Low prices”"


def test_labels_that_differ_in_their_endings_keep_those():
    subjects = ["Time spent waiting", "Clarity of the information given", "Comfort of the seating"]
    places = [
        "when you first arrived at the main reception desk",
        "during your consultation with the specialist",
        "in the pharmacy on the ground floor of the building",
        "while you were being discharged from the ward",
    ]
    short = drivers(names(*(f"{subject} {place}" for subject in subjects for place in places)))
    for label, word in zip(
        short, ["arrived", "consultation", "pharmacy", "discharged"] * 3, strict=True
    ):
        assert word in label
        assert len(label) <= LONGEST_NAME


def test_a_question_that_all_share_goes_whole_and_is_said_once():
    items = [
        f"{aspect} of the {place}"
        for aspect in ("availability", "comfort", "price")
        for place in ("car parks", "seating near the gate", "shops")
    ]
    found = names(
        *(f"How satisfied were you with the {item} (most recent visit)" for item in items)
    )
    assert drivers(found) == [item.capitalize() for item in items]
    assert found.stems == (
        "All the labels begin “How satisfied were you with the …”. "
        "All the labels end “… (most recent visit)”."
    )
