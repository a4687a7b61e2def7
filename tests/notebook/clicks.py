"""The app's widgets, worked as a browser would work them."""

import re
from html import unescape

import regreport as rr
from regreport.notebook.app import Explorer
from regreport.notebook.app.transfer import PIECE, Download
from regreport.notebook.app.widget_factory import BREAK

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
    return words(settled(app).notices.refusal.value + app.notices.message.value)


def outcomes(app):
    """What the lines of the jobs say."""
    return " ".join(words(job.text.value) for job in settled(app).jobs.listed)


def visit(app, title, view=None):
    app.tab.value = title
    tab = app.tabs[title]
    if view:
        tab.view.value = view
    app.wait()
    return tab


def box(checklist, name):
    boxes = checklist.boxes.lines
    return next(own for own in boxes if name in words(own.description).split())


def predictors(app):
    app.page.value = "Variables"
    return app.pages["Variables"].predictors


def control(app, name):
    """Open the page and the group that hold an option."""
    for title in ("Options", "Document"):
        page = app.pages[title]
        for group, names in page.groups.items():
            if name in names:
                app.page.value = title
                if page.unfolded != group:
                    page.headers[group].click()
                return page.controls[name]
    raise LookupError(name)


def column(app, name):
    """The codebook's editor, open on this column."""
    tab = visit(app, "Codebook")
    (place,) = (place for place, card in enumerate(tab._cards) if card.name == name)
    if tab._unfolded != name:
        tab.lines.lines[place].button.click()
    return tab.editor


def value_line(app, name, text):
    lines = column(app, name).values.lines
    return next(own for own in lines if f"{words(own.box.description)} ".startswith(f"{text} "))


def send(upload, name, content, piece=PIECE):
    for start in range(0, len(content) or 1, piece):
        heading = {"name": name, "size": len(content), "start": start}
        upload.widget._handle_custom_msg(heading, [content[start : start + piece]])


def upload(app, name, content):
    send(app.pages["Open"].upload, name, content)
    app.wait()


def shown_code(app):
    html = visit(app, "Code").output.value
    return [unescape(text) for text in re.findall("<pre>(.*?)</pre>", html, re.DOTALL)]


def downloaded(app, tab):
    tab.save_bar.download.click()
    app.wait()
    return sent(app)[-1].content


def sent(app):
    parts = (part for job in app.jobs.listed for part in job.widget.children)
    return [part for part in parts if isinstance(part, Download)]


def saved(app, save_bar, button="save"):
    getattr(save_bar, button).click()
    return f"{outcomes(app)} {words(save_bar.question.value)}"


def in_sight(widget):
    return not {"rra-hidden", "rra-stale"} & set(widget._dom_classes)
