"""The app's widgets, worked as a browser would work them."""

import json
import re
from base64 import b64decode, b64encode
from html import unescape

import regreport as rr
from regreport.notebook.app import Explorer
from regreport.notebook.app.checklist import BREAK
from regreport.notebook.app.upload import PIECE

DRIVERS = ["network_reliability", "value_for_money", "sales_pressure", "plan_choice"]
SHORT = {"sections": ["findings"], "date": "2026-03-01"}


def started(data="survey.csv", **options):
    options = {"predictors": DRIVERS, "resamples": 0} | options
    return settled(Explorer(rr.Analysis(data, "recommend", **options)))


def settled(app):
    app.wait()
    return app


def words(html):
    html = re.sub(r"<style>.*?</style>", "", html.replace(BREAK, ""), flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def message(app):
    return words(settled(app).notices.message.value)


def visit(app, title, view=None):
    app.tab.value = title
    tab = app.tabs[title]
    if view:
        tab.view.value = view
    app.wait()
    return tab


def box(checklist, name):
    boxes = checklist._list.children
    return next(own for own in boxes if name in words(own.description).split())


def predictors(app):
    app.page.value = "Variables"
    return app.pages["Variables"].predictors


def control(app, name):
    """Open the page and the group that hold an option."""
    app.page.value = "Document" if name in rr.ReportSpec.model_fields else "Options"
    page = app.pages[app.page.value]
    for place in range(len(page.widget.children)):
        page.widget.selected_index = place
        if any(
            f"rra-option-{name}" in own._dom_classes for own in page.widget.children[place].children
        ):
            return page.controls[name]
    raise LookupError(name)


def send(upload, name, content, piece=PIECE):
    for start in range(0, len(content) or 1, piece):
        data = b64encode(content[start : start + piece]).decode()
        upload.pipe.value = json.dumps(
            {"name": name, "size": len(content), "start": start, "data": data}
        )


def upload(app, name, content):
    send(app.pages["Open"].upload, name, content)
    app.wait()


def shown_code(app):
    html = visit(app, "Code").output.value
    return [unescape(text) for text in re.findall("<pre>(.*?)</pre>", html, re.DOTALL)]


def downloaded(app, tab):
    tab.save_bar.download.click()
    app.wait()
    return b64decode(re.search('base64,(.*?)"', tab.save_bar.outcome.value)[1])


def saved(save_bar, button="save"):
    getattr(save_bar, button).click()
    save_bar.worker.wait()
    return save_bar.outcome.value


def in_sight(widget):
    return not {"rra-hidden", "rra-stale"} & set(widget._dom_classes)
