"""An export shows what the notebook shows, or says in place what it could not keep."""

import base64
import io
import json
import re
from pathlib import Path

import docx
import numpy as np
import pytest
from matplotlib.figure import Figure
from nbformat.v4 import new_markdown_cell, new_notebook, new_output
from pypdf import PdfReader

from regreport.document.blocks import Paragraph, Span, lines_of
from regreport.document.formulas import mathml, one_line
from regreport.notebook import plotly_figures
from regreport.notebook.cell_outputs import output_blocks
from regreport.notebook.export import WordExporter
from regreport.notebook.rich_text import RichText
from tests.notebook.test_export import exported, png, showing, texts

PLOTLY = "application/vnd.plotly.v1+json"
VEGA = {
    "data": {"values": [{"brand": "Alpha", "url": 2}]},
    "mark": "bar",
    "encoding": {"x": {"field": "brand"}, "y": {"field": "url", "type": "quantitative"}},
}
WRITTEN = r"""
m<sup>2</sup> <a href="https://example.org">site</a> ~~old~~ $a*b + c*d$

$$
R^2 = 1
- \frac{SSE}{SST}
$$

> Said

<ul><li>One<li>Two</ul>

| Term | $R^2$ |
|---|---|
| **Price** | [source](https://example.org/b) |

<table><tr><td>Bare<td>cells</table>
"""


def read(source):
    return list(RichText(Path()).markdown(source, {}))


def shown(*bundles):
    outputs = [new_output("display_data", data) for data in bundles]
    return list(output_blocks(outputs, RichText(Path())))


def words(blocks):
    return [line for block in blocks for line in lines_of(getattr(block, "content", ()))]


def test_markdown_and_its_html_keep_their_form():
    page = exported(WRITTEN)
    for selector, expected in {
        "sup": ["2"],
        "a[href^=https]": ["site", "source"],
        "s": ["old"],
        "blockquote": ["Said"],
        "li": ["One", "Two"],
        "tbody b": ["Price"],
        "thead msup": ["R 2"],
        "p math": ["a ∗ b + c ∗ d"],
        "[display=block] mfrac": ["S S E S S T"],
        "tbody tr": ["Price source", "Bare cells"],
    }.items():
        assert texts(page.main, selector) == expected
    assert "STIX Two Math" in page.head("style")[-1].string
    widths = [re.search(r"max-width:(\d+)", box["style"])[1] for box in page.select(".rr-scroll")]
    assert max(map(int, widths)) < 24

    content = exported(WRITTEN, name="regreport-pdf")
    sheet = PdfReader(io.BytesIO(content)).pages[1]
    assert "a*b + c*d" in sheet.extract_text()
    assert "$" not in sheet.extract_text()
    assert len(sheet["/Annots"]) == 2
    assert b"pdfuaid" in content

    notebook = new_notebook(cells=[new_markdown_cell(WRITTEN)])
    content, resources = WordExporter().from_notebook_node(notebook)
    assert resources["output_extension"] == ".docx"
    assert "Said" in [paragraph.text for paragraph in docx.Document(io.BytesIO(content)).paragraphs]


@pytest.mark.parametrize(
    "text",
    [
        "$5 and $6",
        "From $5 to 6$",
        "US$5-$6, or $5/$10",
        "Price ($) and cost ($)",
        "It is $6, price ($)",
        "$1.5m for my_plan and $ 2",
        "df$a + df$b",
    ],
)
def test_money_is_not_mathematics(text):
    assert read(text)[0].content == (Paragraph(spans=(Span(text=text),)),)


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (r"$5 buys $x_1$ and $ y^2 $, the $n$th", ["x_1", "y^2", "n"]),
        (r"$2x$, $a<b$ and $c>d$, \$3", ["2x", "a<b", "c>d"]),
        ("`$a$` \\\\(b\\\\) [c](https://example.org/$d$)", ["b"]),
        ("<div>$a*b*c$</div>", ["a*b*c"]),
    ],
)
def test_formulas_are_found(text, formulas):
    assert [span.math for span in read(text)[0].content[0].spans if span.math] == formulas


def test_code_keeps_its_dollars_and_a_bad_formula_its_source():
    assert words(read("    $a$\n\n```\n$$b$$\n```")) == ["$a$", "$$b$$"]
    assert words(read(r"$\nosuch{x}$")) == [r"$\nosuch{x}$ [This formula could not be typeset.]"]


def test_a_macro_holds_for_later_cells():
    page = exported(r"$\newcommand{\R}{\mathbb{Q}}$", r"$x \in \R$")
    assert texts(page, "math") == ["x ∈ ℚ"]


@pytest.mark.parametrize(
    ("latex", "line"),
    [
        (r"R^2 = 1 - \frac{a+b}{c}", "R² = 1 − (a+b)/c"),
        (r"\beta_1 x^{n+k}", "β₁x^(n+k)"),
        (r"\text{95\% of a_b in $x$} \tag{2}", "95% of a_b in x (2)"),
        (r"\DeclareMathOperator{\Var}{Var} \Var x", "Var x"),
        (r"\begin{split} a &= b \\ &= c \end{split}", "a = b; = c"),
        (r"\arg\max \log p < 1", "arg max log p < 1"),
        (r"\sqrt{\mathbf{x}}", "√x"),
    ],
)
def test_a_formula_on_one_line(latex, line):
    assert one_line(mathml(latex)) == line


def test_nothing_in_a_notebook_runs_or_reaches_outside_it(monkeypatch):
    Path("private.png").write_bytes(base64.b64decode(png()))
    Path("inner").mkdir()
    monkeypatch.chdir("inner")
    source = (
        r'$\text{<script>x</script> #panic()}$ <a href="javascript:x" onclick="x">a</a> '
        '![](../private.png) <svg><image href="../private.png"/></svg> '
        '<iframe src="private.html"></iframe> #read("private.png")'
    )
    page = exported(source)
    assert not page.main.select("script, img, iframe, a, [onclick]")
    assert page.main.text.count("Not kept") == 3
    sheet = PdfReader(io.BytesIO(exported(source, name="regreport-pdf"))).pages[1]
    assert not sheet.images
    assert "#read(" in sheet.extract_text()


def test_outputs_keep_their_order_and_their_plain_results():
    table = "<p>Before</p><table><tr><th>a<th>b<tr><td colspan=2>1</table>After"
    page = exported(
        showing(
            {"image/png": png()},
            {"text/plain": "0.734"},
            {"text/plain": "[<matplotlib.lines.Line2D at 0x7f>]"},
            {"text/plain": "<class 'int'>"},
            {"text/html": table},
            {"text/latex": r"$\displaystyle \alpha^2$", "text/plain": "<IPython.Math object>"},
        )
    )
    expected = ["0.734", "<class 'int'>", "Before", "a b", "1", "After", "α 2"]
    assert texts(page.main, "pre, .rr-text > p, tr, [display=block]") == expected


@pytest.mark.parametrize(
    "data",
    [
        {"image/png": "bm90IGFuIGltYWdl"},
        {"application/pdf": "AAAA"},
        {"text/html": '<div id="chart"></div><script>draw()</script>'},
        {PLOTLY: {"data": [{"type": "sunburst"}]}},
        {PLOTLY: {"data": [{"y": [1, 2], "stackgroup": "1"}]}},
        {"application/vnd.vegalite.v5+json": VEGA | {"data": {"url": "survey.csv"}}},
    ],
)
def test_what_cannot_be_kept_is_said_in_its_place(data):
    assert [line[:26] for line in words(shown(data))] == ["Not kept from the notebook"]


def test_a_figure_s_own_image_is_preferred_to_its_script():
    (figure,) = shown({PLOTLY: {}, "text/html": "<script></script>", "image/png": png()})
    assert figure.chart.image.content == base64.b64decode(png())


def test_an_altair_chart_is_drawn_from_its_specification():
    html = f"<div id='c'></div><script>(function(s){{vegaEmbed(s)}})({json.dumps(VEGA)}, {{}});"
    (figure,) = shown({"text/html": html + "</script>"})
    assert b">Alpha<" in figure.chart.image.content


def test_plotly_s_bars_are_stacked_from_its_packed_numbers(monkeypatch):
    canvases = []
    monkeypatch.setattr(Figure, "savefig", lambda self, *_, **__: canvases.append(self))
    packed = {"dtype": "i1", "bdata": base64.b64encode(np.int8([3, -2])).decode()}
    bars = [{"type": "bar", "x": ["a", "b"], "y": y} for y in (packed, [4, 5])]
    layout = {"barmode": "relative", "title": {"text": "$5 and <b>$6</b>"}, "shapes": [{}]}
    figure = plotly_figures.redrawn({"data": bars, "layout": layout})
    drawn = [(bar.get_y(), bar.get_height()) for bar in canvases[0].axes[0].patches]
    assert drawn == [(0, 3), (0, -2), (3, 4), (0, 5)]
    assert figure.title == "$5 and $6"
    assert figure.note.endswith("Its shapes are not kept.")
