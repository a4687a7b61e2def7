"""Made-up documents that hold every block and chart."""

import datetime
from io import BytesIO

import numpy as np
import PIL.Image

from regreport.document import blocks as b
from regreport.document import charts as c
from regreport.document.markdown import parse, prose
from regreport.document.plain import Image

DRIVERS = (
    "Value for money",
    "Staff take ownership of problems",
    "Reliability",
    "Speed of delivery",
    "Ease of ordering",
    "Range of products",
    "Waiting time on the phone",
    "Website",
    "Packaging",
)
LABELS = {
    name: name.replace("_", " ").capitalize()
    for name in ("network_reliability", "coverage", "value_for_money", "sales_pressure")
}
"""For some predictors of the simulated survey."""
SHARES = (0.27, 0.21, 0.15, 0.12, 0.09, 0.07, 0.05, 0.03, 0.01)


def long_labels(count, length=80):
    words = "how satisfied were you with the cleanliness and comfort of the seating near the gate "
    return tuple(f"Item{i:03d} {(words * 3)[i % 7 :]}"[:length].strip() for i in range(count))


def png(width=300, height=100):
    PIL.Image.new("RGB", (width, height), "#2a7f62").save(content := BytesIO(), "png")
    return Image(media_type="image/png", content=content.getvalue())


def document(*blocks, **options):
    section = b.Section(name="only", title="Findings", blocks=blocks)
    defaults = {"title": "A specimen", "date": datetime.date(2024, 3, 9), "sections": (section,)}
    return b.Document(**defaults | options)


def figure(chart, finding="What the figure shows, in a sentence"):
    base = "Base: 1,000 simulated customers."
    return b.Figure(
        finding=finding, title="What is plotted", alt="In words", chart=chart, base=base
    )


def bars(labels=DRIVERS, values=SHARES):
    return c.Bars(
        bars=tuple(
            c.Bar(
                label=label,
                value=value,
                low=value - 0.2 * abs(value),
                high=value + 0.25 * abs(value),
                tone="accent" if i == 6 else "muted" if i > 6 else "main",
                group=f"Tier {min(i // 3, 2) + 1}",
            )
            for i, (label, value) in enumerate(zip(labels, values, strict=True))
        ),
        axis=c.Axis(title="Share of information", format="percent"),
        legend={"main": "Raises it", "accent": "Lowers it", "muted": "Unclear"},
    )


def dots(labels=DRIVERS, names=("North", "South", "East")):
    rng = np.random.default_rng(1)
    values = rng.uniform(-0.05, 0.3, (len(names), len(labels)))
    return c.Dots(
        labels=labels,
        series=tuple(
            c.Series(name=name, values=row, low=row - 0.03, high=row + 0.04)
            for name, row in zip(names, values, strict=True)
        ),
        axis=c.Axis(title="Share", format="percent"),
        guides=(c.Guide(axis="x", at=0, label="No effect"),),
    )


def priority_map(labels=DRIVERS, seed=2):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(7, 0.5, len(labels)), rng.dirichlet(np.full(len(labels), 0.7))
    return c.Scatter(
        x=x,
        y=y,
        labels=labels,
        tones=tuple("accent" if i % 4 == 0 else "main" for i in range(len(labels))),
        x_axis=c.Axis(title="Mean rating"),
        y_axis=c.Axis(title="Share of information", format="percent"),
        guides=(c.Guide(axis="x", at=x.mean(), label="Average"), c.Guide(axis="y", at=y.mean())),
        corners=("Improve first", "Protect", "Watch", "Maintain"),
    )


def lines(names=("AIC",)):
    sizes = np.arange(1, 16)
    return c.Lines(
        lines=tuple(
            c.Line(name=name, x=sizes, y=-900 + 400 / sizes + (6 + 4 * i) * sizes, marked=7 - i)
            for i, name in enumerate(names)
        ),
        x_axis=c.Axis(title="Terms", format="count"),
        y_axis=c.Axis(),
    )


def cloud(size=1000):
    x, y = np.random.default_rng(3).normal(size=(2, size))
    axes = {"x_axis": c.Axis(title="Fitted value"), "y_axis": c.Axis(title="Residual")}
    return c.Scatter(x=x, y=y, guides=(c.Guide(axis="y", at=0),), **axes)


def correlations(labels=DRIVERS):
    rng = np.random.default_rng(4)
    data = rng.normal(size=(60, 3)) @ rng.normal(size=(3, len(labels)))
    values = np.corrcoef(data + rng.normal(size=data.shape), rowvar=False)
    return c.Heatmap(rows=labels, columns=labels, values=values.tolist(), scale="signed")


def table(labels=DRIVERS, header=("Estimate", "Standard error", "t", "Standardised", "VIF")):
    values = np.random.default_rng(5).normal(0, 9, (len(labels), len(header)))
    rows = tuple(
        (b.Cell(value=label), *(b.Cell(value=float(v), format="decimal3") for v in row))
        for label, row in zip(labels, values, strict=True)
    )
    return b.Table(title="Coefficients", header=("Term", *header), rows=rows, note="A footnote.")


def charts(labels=DRIVERS):
    methods = ("AIC", "BIC", "SBC", "Cp", "Adjusted R²", "RMSE", "Forward", "Backward", "Stepwise")
    kept = [[int(row < 4 + column % 4) for column in range(9)] for row in range(len(labels))]
    return (
        bars(labels, np.resize(SHARES, len(labels))),
        priority_map(labels),
        dots(labels),
        lines(("AIC", "BIC", "SBC")),
        c.Panels(titles=methods[:6], panels=(lines(),) * 6),
        c.Panels(titles=("Against the fit", "Against leverage"), panels=(cloud(), cloud(100))),
        c.Heatmap(rows=labels, columns=methods, values=kept, scale="marks"),
        correlations(labels),
        c.Picture(image=png()),
    )


def everything(labels=DRIVERS, **options):
    figures = [figure(chart) for chart in charts(labels)]
    key_figures = b.KeyFigures(
        items=(
            b.KeyFigure(label="Explained", cell=b.Cell(value=0.64, format="percent"), detail="R²"),
            b.KeyFigure(label="Leading driver", cell=b.Cell(value=labels[0]), detail="27% of it"),
            b.KeyFigure(label="Customers", cell=b.Cell(value=1000, format="count")),
        )
    )
    text = (
        "## A heading\n\nSome **bold**, *italic* and `code`, with [a link](https://example.org). "
        + "These sentences only fill a paragraph of simulated findings. " * 4
        + "\n\n- One\n- Two\n\n### A lesser one\n\n3. Three\n4. Four\n\n```\nx = 1\n```"
    )
    callouts = [
        b.Callout(tone=tone, title=tone.capitalize(), content=prose("Something to bear in mind."))
        for tone in ("note", "warning", "comment")
    ]
    lead = b.Text(content=prose("These data are simulated, and so are the findings."), role="lead")
    sections = (
        b.Section(
            name="findings",
            title="Key findings",
            headline="Value for money and helpful staff matter most to recommendation",
            blocks=(lead, key_figures, figures[0], *callouts, *figures[1:3]),
        ),
        b.Section(name="text", title="Commentary", blocks=parse(text)),
        b.Section(
            name="detail",
            title="Statistical detail",
            headline="The methods agree on four drivers",
            blocks=(table(labels), *figures[3:], table(labels, labels)),
            appendix=True,
        ),
    )
    provenance = b.Provenance(
        data_name="survey.csv",
        data_sha256="ab12" * 16,
        spec='version = 1\nresponse = "recommend"\n',
        versions={"regreport": "0.1.0"},
    )
    defaults = {"subtitle": "A simulated survey", "client": "The client", "author": "The author"}
    return document(sections=sections, provenance=provenance, **defaults | options)
