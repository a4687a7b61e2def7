"""The word lists. The scales and labels here are model-written."""

import random

import pytest

from regreport.data import vocabulary
from regreport.data.vocabulary import (
    good_end,
    known_scale,
    name_kind,
    phrase,
    split_number,
    tool_columns,
)
from regreport.data.vocabulary.folding import folded
from regreport.data.vocabulary.lexicon import MIDDLE, languages, word_list


def rows(text):
    return [line.strip().split("|") for line in text.strip().splitlines()]


# Each runs from its least favourable point, and has all its points.
SCALES = rows("""
    Strongly disagree|Tend to disagree|Neither agree nor disagree|Tend to agree|Strongly agree
    Disagree strongly|Disagree|Disagree slightly|Agree slightly|Agree|Agree strongly
    Strongly disagree|Disagree|Somewhat agree|Agree|Strongly agree
    Not at all useful|Slightly useful|Moderately useful|Very useful|Extremely useful
    Not important at all|Somewhat important|Very important
    Very worried|Somewhat worried|Not too worried|Not at all worried
    Very unfair|Unfair|Fair|Very fair
    Very unreliable|Unreliable|Neutral|Reliable|Very reliable
    Very slow|Slow|Average|Fast|Very fast
    Terrible|Poor|OK|Good|Excellent
    Never|Seldom|Sometimes|Usually|Always
    Never|Once a month|Once a week|Every day
    Never|Rarely (under 10%)|Sometimes (about 50%)|Often (about 70%)|Always
    Not at all|To a small extent|To some extent|To a great extent
    Much worse|A little worse|About the same|A little better|Much better
    Far below expectations|Below expectations|Met expectations|Above expectations
    Definitely would not renew|Probably would not renew|Probably would renew|Definitely would renew
    Very difficult to use|Difficult to use|Easy to use|Very easy to use
    No, not at all helpful|Yes, somewhat helpful|Yes, very helpful
    Unchecked|Checked
    Trifft gar nicht zu|Trifft eher nicht zu|Teils-teils|Trifft eher zu|Trifft voll und ganz zu
    STIMME UEBERHAUPT NICHT ZU|STIMME EHER NICHT ZU|STIMME EHER ZU|STIMME VOELLIG ZU
    Lehne stark ab|Lehne ab|Weder noch|Stimme zu|Stimme stark zu
    Ungenügend|Mangelhaft|Ausreichend|Befriedigend|Gut|Sehr gut
    Sehr unfreundlich|Eher unfreundlich|Eher freundlich|Sehr freundlich
    Nie|Selten|Gelegentlich|Oft|Immer
    Muy en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo|Muy de acuerdo
    Nada satisfecho/a|Poco satisfecho/a|Bastante satisfecho/a|Muy satisfecho/a
    Muy mala|Mala|Regular|Buena|Muy buena
    Nunca|Casi nunca|A veces|Casi siempre|Siempre
    Pas du tout d'accord|Plutôt pas d'accord|Plutôt d accord|Tout à fait d’accord
    Très insatisfait(e)|Insatisfait(e)|Ni satisfait(e) ni insatisfait(e)|Satisfait(e)|Très satisfait
    Très mauvaise|Mauvaise|Moyenne|Bonne|Très bonne
    Non, pas du tout|Non, pas vraiment|Oui, plutôt|Oui, tout à fait
    Jamais / Never|Rarement / Rarely|Parfois / Sometimes|Souvent / Often
    Discordo totalmente|Discordo|Não concordo nem discordo|Concordo|Concordo totalmente
    Péssimo|Ruim|Regular|Bom|Ótimo
    Muito improvável|Improvável|Provável|Muito provável
    Nunca|Raramente|Às vezes|Frequentemente|Sempre
    Per niente soddisfatto/a|Poco soddisfatto/a|Abbastanza soddisfatto/a|Molto soddisfatto/a
    Molto in disaccordo|In disaccordo|Né d'accordo né in disaccordo|D'accordo|Molto d'accordo
    Insufficiente|Sufficiente|Discreto|Buono|Ottimo
    Mai|Raramente|Qualche volta|Spesso|Sempre
    Helemaal mee oneens|Oneens|Niet eens, niet oneens|Eens|Helemaal mee eens
    Zeer ontevreden|Ontevreden|Neutraal|Tevreden|Zeer tevreden
    Slecht|Matig|Goed|Zeer goed|Uitstekend
    Zeker niet|Waarschijnlijk niet|Misschien|Waarschijnlijk wel|Zeker wel
""")


def places(labels):
    scale = known_scale(labels)
    return scale and [scale[phrase(label)] for label in labels]


@pytest.mark.parametrize("labels", SCALES, ids=lambda labels: labels[0])
def test_a_scale_is_put_in_order(labels):
    assert places(labels) == list(range(1, len(labels) + 1))
    assert good_end(labels[0], labels[-1]) == "high"
    assert good_end(labels[-1], labels[0]) == "low"


@pytest.mark.parametrize("labels", SCALES, ids=lambda labels: labels[0])
def test_shuffled_labels_with_missing_points_are_never_misordered(labels):
    rng = random.Random(labels[0])
    for _ in range(30):
        chosen = rng.sample(labels, rng.randint(2, len(labels)))
        respelled = [rng.choice([str.upper, str.lower, " {}. ".format])(label) for label in chosen]
        if found := places(respelled):
            by_place = [label for _, label in sorted(zip(found, chosen, strict=True))]
            assert len(set(found)) == len(found)
            assert by_place == [label for label in labels if label in chosen]
        else:
            assert len(chosen) < len(labels)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("Very unlikely|Neutral|Likely|Very likely", [1, 3, 4, 5]),
        ("Weder noch|Zufrieden|Sehr zufrieden", [3, 4, 5]),
        ("Trifft gar nicht zu|Teils/teils|Trifft eher zu|Trifft voll zu", [1, 3, 4, 5]),
        ("Nada útil|Bastante útil|Muy útil", [1, 3, 4]),
        ("Not at all salty|Slightly salty|Extremely salty", [1, 2, 5]),
    ],
)
def test_a_point_that_nobody_chose_keeps_its_place(labels, expected):
    assert places(labels.split("|")) == expected


def test_a_point_that_nobody_chose_is_named_like_its_opposite():
    assert next(iter(known_scale(["Neutral", "Agree", "Strongly agree"]))) == "strongly disagree"


@pytest.mark.parametrize(
    "labels",
    rows("""
        North|South|East
        Red|Dark red|Blue
        Fair|Good|Very Good|Premium|Ideal
        Married|Never married|Divorced
        Store 1|Store 2|Store 3
        Very good|Sehr schlecht|Bueno
        Not important|Important|Fairly important|Very important
        Not important|Slightly important|Neutral|Important|Very important
        Bad|Not bad|Good
        Too little|About right|Too much
        Agree|Neutral|Undecided|Disagree
        Never a problem|Sometimes a problem|Always a problem
    """),
    ids="|".join,
)
def test_doubtful_and_nominal_sets_are_no_scale(labels):
    assert known_scale(labels) is None


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        ("Very rude", "Extremely professional", "high"),
        ("Love it", "Hate it", "low"),
        ("Not at all difficult", "Very difficult", "low"),
        ("Sans importance", "Indispensable", "high"),
        ("1 = sehr gut", "6 = ungenügend", "low"),
        ("I will definitely return", "I will definitely not return", "low"),
        (None, "Completely satisfied", "high"),
        ("0", "Very poor", "low"),
        (None, "Agree", None),
        ("Not at all salty", "Very salty", None),
        ("Low risk of harm", "High risk of harm", None),
        ("Good riddance", "Very good", None),
        ("Left", "Right", None),
        ("Good", "Good", None),
        (None, None, None),
    ],
)
def test_the_good_end(low, high, expected):
    assert good_end(low, high) == expected


@pytest.mark.parametrize(
    "form",
    [
        "4 - {}",
        "4={}",
        "(4) {}",
        "4) {}",
        "[4] {}",
        "4. {}",
        "4 {}",
        "4 ({})",
        "{} (4)",
        "{} 4",
        "{} - 4",
    ],
)
def test_a_labels_own_number(form):
    assert split_number(form.format("Quite nice")) == (4, "Quite nice")


def test_bare_and_negative_numbers():
    assert {split_number(label) for label in ("(2)", "2)", "[2]", "2.")} == {(2, "")}
    assert {split_number(label) for label in ("-3 Awful", "Awful (−3)")} == {(-3, "Awful")}


@pytest.mark.parametrize(
    "band",
    [
        "20-24 yrs",
        "6 or more",
        "2 or 3",
        "65+",
        "Under 18",
        "1 - 2 times",
        "70 und älter",
        "1.5 hours",
    ],
)
def test_a_band_has_no_number(band):
    assert split_number(band) == (None, band)


KINDS = {
    "no_answer": "Prefer not to say|-8. Inapplicable|k. A.|NS/NC|Non risponde|n.v.t.|Não se aplica"
    "|DK/Refused|Never visited (N/A)|N/A - I have no car|Inap. (not 1 in Q4)|TNZ: FILTER",
    "no_answer unsure": "Can t say|Donâ€™t know|(VOL.) Don't know/Refused|WEISS NICHT"
    "|Je ne sais pas|No lo sé|Weet ik niet|SPLIT A: WEISS NICHT",
    "no_answer unsure hesitant": "Not sure|Sans opinion|Geen mening",
    "off_scale": "Unknown|--|NA|Have not used it|Nicht genutzt|NC|NA: Form 2",
    "off_scale refusal": "Refused|Missing|Verweigert|DK",
    "neutral": "Neither easy nor difficult|Teils/teils|Neutral / no opinion|Ni bueno ni malo",
    "": "No answer to my letters|Not sure I would go back|Missing parts|DK - Denmark|No|None"
    "|Neither Coke nor Pepsi|Refused delivery|Unknown caller",
}


@pytest.mark.parametrize(
    ("label", "kinds"), [(label, kinds) for kinds in KINDS for label in KINDS[kinds].split("|")]
)
def test_kinds_of_label(label, kinds):
    found = {
        "no_answer": vocabulary.is_no_answer(label),
        "unsure": vocabulary.is_unsure(label),
        "hesitant": vocabulary.label_kind(label) == "hesitant",
        "off_scale": vocabulary.is_off_scale(label),
        "refusal": vocabulary.label_kind(label) == "refusal",
        "neutral": vocabulary.is_neutral(label),
    }
    assert [kind for kind in found if found[kind]] == kinds.split()


NAMES = {
    "person": "ID|respondentid|Panel Participant No|lfdn|case",
    "identifier": "branch_id|household_id|id_tienda|Unnamed: 0|index|Serial No",
    "weight": "WT2|final_wgt|weight_trimmed|pspwght|Ponderación|Gewicht",
    "contact": "E-mail|Phone Number|IPAddress|first_name|Straße|Latitude",
    "postcode": "ZIP|home_postcode|PLZ|Código postal",
    "category": "sales_region|MaritalStatus|brand_code|Bundesland",
    "count": "kids|Number of pets|n_trips|Âge|error_count|total_visits",
    None: "total_satisfaction|Rate our opening hours|brand_trust|store_layout|price_index|weight_kg"
    "|phone_support|Q1|возраст",
}


@pytest.mark.parametrize(
    ("name", "kind"), [(name, kind) for kind in NAMES for name in NAMES[kind].split("|")]
)
def test_kinds_of_name(name, kind):
    assert name_kind(name) == kind


@pytest.mark.parametrize(
    "row",
    rows("""
        Qualtrics|Start Date|Response Type|Duration (in seconds)|Q7_Page Submit
        SurveyMonkey|Respondent ID|Collector ID|Start Date
        LimeSurvey|id|submitdate|seed|interviewtime|groupTime12|Q1Time
        LimeSurvey|id. Response ID|lastpage. Last page|seed. Seed
        LimeSurvey|ID de la réponse|Dernière page|Durée pour la question: Q1
        REDCap|record_id|redcap_event_name|intake_complete
        Google Forms|Timestamp|Email Address
        Microsoft Forms|ID|Start time|Completion time|Email
        Typeform|#|Submit Date (UTC)|Network ID
        Alchemer|Time Started|Date Submitted|Status
        SoSci|CASE|QUESTNNR|TIME001|FINISHED
        Unipark|lfdn|dispcode|duration
        KoboToolbox or ODK|start|end|_uuid|_index
        Decipher|record|uuid|qtime|status
    """),
    ids=lambda row: row[1],
)
def test_a_tools_own_columns(row):
    tool, *own = row
    assert tool_columns(["WaitTime", *own, "price"]) == dict.fromkeys(own, tool)


def test_ordinary_columns_are_no_tools():
    assert tool_columns(["id", "seed", "Progress", "Status", "StartDate", "EndDate", "Name"]) == {}


def test_every_listed_phrase_is_spelled_as_it_is_looked_up():
    for language in languages():
        words = {*language.modifiers, *language.stems, *language.steps, *language.middles}
        for key in language.tables["answers"].keys() - {"neither_nor"}:
            words |= word_list("answers", key)
        assert [each for each in words - {MIDDLE} if folded(each) != each] == []
        assert all(
            step in {*language.modifiers, MIDDLE} for run in language.degrees for step in run
        )


def test_no_two_ladders_of_a_language_disagree():
    for language in languages():
        for ladder in language.ladders + language.rankings:
            labels = ["Neutral" if step[0] == MIDDLE else step[0] for step in ladder]
            found = places(labels)
            assert found and found == sorted(found), labels
