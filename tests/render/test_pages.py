"""What the HTML and the PDF hold."""

import re
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from regreport.document import blocks as b
from regreport.document import charts as c
from regreport.document.plain import Image
from regreport.document.theme import Theme
from regreport.errors import OutputError
from regreport.render import render
from regreport.render.html import fragment
from tests.render import specimen
from tests.render.pages import html, pdf, texts
from tests.render.specimen import document, figure


def tags(node):
    node = node.get_object()
    if isinstance(node, list):
        return [tag for child in node for tag in tags(child)]
    if not isinstance(node, dict):
        return []
    return ([node] if "/S" in node else []) + (tags(node["/K"]) if "/K" in node else [])


@pytest.fixture(scope="module")
def full():
    return specimen.everything(theme=Theme(logo=specimen.png()))


@pytest.fixture(scope="module")
def files(full):
    return render(full, [".html", ".pdf", ".json"])


def test_json_is_the_document(full, files):
    assert b.Document.model_validate_json(files[".json"]) == full


def test_an_unknown_format_lists_the_known_ones(full):
    with pytest.raises(OutputError, match=r"\.odt.*\.html, \.pdf, \.docx, \.pptx, \.xlsx, \.json"):
        render(full, [".html", ".odt"])


def test_the_bytes_are_the_same_on_any_thread(full, files):
    with ThreadPoolExecutor(3) as pool:
        assert all(again == files for again in pool.map(render, [full] * 3, [files] * 3))


def test_html_is_one_offline_file_whose_contents_lead_to_its_sections(files):
    page = BeautifulSoup(files[".html"], "html.parser")
    assert not page.find("script")
    assert all(tag["src"].startswith("data:") for tag in page.select("[src]"))
    assert set(re.findall(r"url\((.{5})", str(page))) == {"data:"}
    assert [a["href"] for a in page.select("nav a")] == ["#" + s["id"] for s in page("section")]
    assert "ab12" * 16 in page.footer.text


def test_pdf_has_a_cover_contents_page_numbers_and_bookmarks(full):
    assert "Contents" not in texts(pdf(full))[1]  # three sections need none
    fourth = b.Section(name="fourth", title="Fourth", blocks=(specimen.table(),), appendix=True)
    full = full.model_copy(update={"sections": (*full.sections, fourth)})
    reader = pdf(full)
    pages = texts(reader)
    for words in ("A specimen", "A simulated survey", "The client", "The author", "9 March 2024"):
        assert words in pages[0]
    assert len(reader.pages[0].images) == 1
    for number, text in enumerate(pages[1:], 2):
        assert f"9 March 2024 {number}" in text
    marks = [mark for mark in reader.outline if not isinstance(mark, list)]
    assert [mark.title for mark in marks] == [section.title for section in full.sections]
    for mark, section in zip(marks, full.sections, strict=True):
        number = reader.get_destination_page_number(mark) + 1
        assert " ".join(filter(None, [section.title, section.headline, str(number)])) in pages[1]
    assert "survey.csv" in pages[-1]


def test_pdf_is_tagged_with_alt_text_and_its_charts_are_vectors(files):
    reader = PdfReader(BytesIO(files[".pdf"]))
    found = tags(reader.root_object["/StructTreeRoot"])
    assert {"/H1", "/H2", "/Table", "/TH", "/L", "/Link"} <= {tag["/S"] for tag in found}
    assert sum(tag.get("/Alt", "").startswith("In words") for tag in found) == 9
    assert sum(len(page.images) for page in reader.pages) == 2  # the logo and the picture


@pytest.mark.parametrize(("paper", "size"), [("a4", (595.28, 841.89)), ("letter", (612, 792))])
def test_paper(paper, size):
    box = pdf(document(theme=Theme(paper=paper))).pages[1].mediabox
    assert (box.width, box.height) == pytest.approx(size)


def test_html_cells_are_under_their_headings():
    table = specimen.table()
    rows = [[cell.text for cell in row(["th", "td"])] for row in html(document(table))("tr")]
    assert rows == [
        list(table.header),
        *([r[0].value, *(f"{x.value:.3f}".replace("-", "−") for x in r[1:])] for r in table.rows),
    ]


@pytest.mark.parametrize("content", [b"not an image", specimen.png().content[:60], b"<svg><"])
def test_a_damaged_logo_is_named(content):
    with pytest.raises(OutputError, match="logo"):
        pdf(document(theme=Theme(logo=Image(media_type="image/png", content=content))))


def test_one_driver_and_none_and_undefined_values_leave_no_debris():
    axes = {"x_axis": c.Axis(), "y_axis": c.Axis()}
    charts = [
        *specimen.charts(("Alone", "Other"))[:1],
        specimen.bars(("Alone",), (0.0,)),
        specimen.bars(("Alone",), (float("nan"),)),
        specimen.bars((), ()),
        specimen.priority_map(("Alone",)),
        c.Dots(labels=("Alone",), series=(c.Series(name="", values=(None,)),), axis=c.Axis()),
        c.Lines(lines=(c.Line(name="", x=(1,), y=(None,), marked=0),), **axes),
        c.Scatter(x=(), y=(), labels=(), diagonal=True, **axes),
        c.Heatmap(rows=("Alone",), columns=("Alone",), values=((None,),), scale="signed"),
        c.Heatmap(rows=(), columns=("AIC",), values=(), scale="marks"),
        c.Panels(titles=(), panels=()),
    ]
    empty = [specimen.table(()), b.KeyFigures(items=()), b.Text(content=())]
    report = document(*map(figure, charts), *empty)
    for text in (str(html(report).main), " ".join(texts(pdf(report)))):
        assert "Alone" in text
        assert not re.search(r"\b(nan|None|inf)\b", text)


def test_html_of_fifty_predictors_is_under_two_megabytes():
    report = specimen.everything(specimen.long_labels(50, 176))
    assert len(render(report, [".html"])[".html"]) < 2_000_000


def test_a_fragment_has_no_ids_and_styles_only_itself(full):
    output = BeautifulSoup(fragment(x for s in full.sections for x in s.blocks), "html.parser")
    assert not output.select("[id], script")
    rules = [rule.strip() for rule in re.findall(r"([^{}]+)\{", output.style.text)]
    assert len(rules) > 50
    for rule in rules:
        selectors = re.sub(r":(is|not)\((?:[^()]|\([^()]*\))*\)", "", rule).split(",")
        assert rule.startswith("@") or all(re.match(r"\s*\.rr[ .]|\s*\.rr$", s) for s in selectors)


def test_the_pdf_sums_up_a_long_spec_and_carries_it_whole():
    labels = "".join(f'q{i} = "{label}"\n' for i, label in enumerate(specimen.long_labels(50)))
    spec = f'version = 1\npredictors = [\n    "a",\n    "b",\n]\n\n[labels]\n{labels}'
    source = b.Provenance(data_name="survey.csv", data_sha256="ab", spec=spec, versions={})
    reader = pdf(document(specimen.table(), provenance=source))
    assert reader.attachments["spec.toml"] == [spec.encode()]
    assert "predictors: a, b All the settings" in texts(reader)[-1]
