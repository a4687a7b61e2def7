"""Renders HTML and PDF, and reads them back."""

from io import BytesIO

from bs4 import BeautifulSoup
from pypdf import PdfReader

from regreport.render import render


def pdf(report):
    return PdfReader(BytesIO(render(report, [".pdf"])[".pdf"]))


def html(report):
    return BeautifulSoup(render(report, [".html"])[".html"], "html.parser")


def texts(reader):
    return [" ".join(page.extract_text().split()) for page in reader.pages]


def runs(page):
    """Each piece of text on a page, with its position and size."""
    found = []

    def visit(text, cm, tm, _font, size):
        if text.strip():
            x, y = tm[4] * cm[0] + cm[4], tm[5] * cm[3] + cm[5]
            found.append((text.strip(), x, y, size * abs(cm[0] * tm[0])))

    page.extract_text(visitor_text=visit)
    return found
