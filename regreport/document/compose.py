"""Results become a Document here, and nowhere else."""

import datetime
import math
from collections.abc import Callable, Mapping
from pathlib import Path

from regreport.data.dataset import Dataset
from regreport.document import markdown
from regreport.document.blocks import Block, Callout, Document, Heading, Section, Text
from regreport.document.language.bases import scope
from regreport.document.language.naming import names_of
from regreport.document.parts import notice, small, with_note
from regreport.document.plain import Image
from regreport.document.provenance import provenance_of
from regreport.document.sections import (
    Draft,
    NotApplicable,
    NotAsked,
    calibration_section,
    collinearity_section,
    competitors_section,
    correlations_section,
    data_section,
    findings_section,
    importance_section,
    methods_section,
    priorities_section,
    regression_section,
    residuals_section,
    scores_section,
    segments_section,
    selection_section,
    stability_section,
    trend_section,
    what_if_section,
)
from regreport.document.theme import DEFAULT_COLORS, Theme
from regreport.errors import SpecError, UndefinedError
from regreport.progress import checkpoint
from regreport.spec import SECTIONS, ReportSpec, SectionName, Spec
from regreport.stats.analyses.audit import audit
from regreport.stats.analyses.disclosure import publishable
from regreport.stats.analyses.scores import focus_of
from regreport.stats.problem import Problem

Chapter = tuple[str, Callable[[Problem, ReportSpec], Draft]]
"""A section's title, and the function that writes it."""
CHAPTERS: Mapping[SectionName, Chapter] = {
    "findings": ("Key findings", findings_section.write),
    "scores": ("Scores", scores_section.write),
    "trend": ("Trend", trend_section.write),
    "competitors": ("Competitors", competitors_section.write),
    "priorities": ("Priorities", priorities_section.write),
    "what_if": ("What if", what_if_section.write),
    "segments": ("Segments", segments_section.write),
    "importance": ("Information shares", importance_section.write),
    "selection": ("Method comparison", selection_section.write),
    "stability": ("Stability", stability_section.write),
    "regression": ("Regression tables", regression_section.write),
    "correlations": ("Correlations", correlations_section.write),
    "collinearity": ("Collinearity", collinearity_section.write),
    "residuals": ("Residuals", residuals_section.write),
    "data": ("The data", data_section.write),
    "methods": ("Methods and references", methods_section.write),
}
FRONT = SECTIONS[: SECTIONS.index("importance")]
LEAST_APART = 70
"""The distance in RGB, out of 255, at which two series can be told apart."""
LOGO_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".svg": "image/svg+xml",
}


def compose(problem: Problem, spec: Spec, dataset: Dataset) -> Document:
    """`spec` is as the user gave it, with the report's options."""
    problem = publishable(problem, spec.report.min_base)
    options, response = spec.report, names_of(problem).response
    subtitle = " · ".join(filter(None, ("Driver analysis", scope(problem))))
    # A logo that cannot be read, or a mistyped term, fails before the long work.
    document = empty_document(f"What drives {response}", subtitle, options)
    if isinstance(options.model, tuple):
        problem.terms_matching(options.model, "model")
    focus_of(problem, options.focus)
    sections, provenance = _sections(problem, options), provenance_of(spec, dataset, problem)
    made = {"sections": sections, "provenance": provenance, "deck": options.deck}
    return document.model_copy(update=made)


def empty_document(default_title: str, subtitle: str, options: ReportSpec) -> Document:
    """The cover and the theme, with no sections yet."""
    return Document(
        title=options.title or default_title,
        subtitle=subtitle,
        client=options.client,
        author=options.author,
        date=options.date or datetime.date.today(),
        theme=theme_of(options),
        sections=(),
    )


def theme_of(options: ReportSpec) -> Theme:
    def is_near(color: str) -> bool:
        rgb = (bytes.fromhex(own[1:]) for own in options.colors)
        return any(math.dist(bytes.fromhex(color[1:]), own) < LEAST_APART for own in rgb)

    # The defaults fill the other places, but one that looks like a brand colour goes last.
    given = len(options.colors)
    spare = sorted(DEFAULT_COLORS[given:] + DEFAULT_COLORS[:given], key=is_near)
    return Theme(
        colors=tuple(dict.fromkeys((*options.colors, *spare)))[: max(len(spare), given)],
        font=options.font,
        paper=options.paper,
        logo=_logo(options.logo) if options.logo else None,
    )


def _logo(path: Path) -> Image:
    if path.suffix.lower() not in LOGO_TYPES:
        raise SpecError(f"The logo {path} must be a PNG, JPEG or SVG file.")
    try:
        content = path.read_bytes()
    except OSError as error:
        raise SpecError(f"Cannot read the logo {path}: {error.strerror}.") from None
    return Image(media_type=LOGO_TYPES[path.suffix.lower()], content=content)


def _chapter(problem: Problem, name: SectionName) -> Chapter:
    if name == "residuals" and problem.model.family != "linear":
        return calibration_section.TITLE, calibration_section.write
    return CHAPTERS[name]


def _drafts(problem: Problem, options: ReportSpec) -> dict[SectionName, Draft]:
    drafts: dict[SectionName, Draft] = {}
    omitted: dict[SectionName, Draft] = {}
    reasons = []
    for name in dict.fromkeys(options.sections):
        checkpoint()
        title, write = _chapter(problem, name)
        try:
            drafts[name] = write(problem, options)
        except UndefinedError as error:
            reason = names_of(problem).said(error)
            absent = isinstance(error, NotApplicable) and not options.commentary.get(name)
            draft = Draft(None, [notice("Not available for these data", reason)])
            (omitted if absent else drafts)[name] = draft
            if absent and not isinstance(error, NotAsked):
                reasons.append(f"The section “{title}” is left out. {reason}")
    if drafts and reasons:
        host = "methods" if "methods" in drafts else next(reversed(drafts))
        headline, blocks = drafts[host]
        place = 1 if host == "methods" else len(blocks)  # before the references
        drafts[host] = Draft(headline, [*blocks[:place], small(*reasons), *blocks[place:]])
    return drafts or omitted


def _sections(problem: Problem, options: ReportSpec) -> tuple[Section, ...]:
    drafts = _drafts(problem, options)
    # The appendix is what follows the last of the front sections, wherever the user puts them.
    last_front = max((place for place, name in enumerate(drafts) if name in FRONT), default=-1)
    names, sections = names_of(problem), []
    stems = names.stems
    withheld = [names.said(found) for found in audit(problem).findings if found.kind == "withheld"]
    for place, (name, (headline, blocks)) in enumerate(drafts.items()):
        if stems and (noted := with_note(blocks, stems)):
            blocks, stems = noted, ""
        if withheld and place == 0 and name != "data":
            blocks = [*blocks, small(*withheld)]
        title, appendix = _chapter(problem, name)[0], place > last_front
        blocks = with_commentary(tuple(blocks), options.commentary.get(name, ""))
        sections.append(
            Section(name=name, title=title, headline=headline, blocks=blocks, appendix=appendix)
        )
    return tuple(sections)


def with_commentary(blocks: tuple[Block, ...], commentary: str) -> tuple[Block, ...]:
    """The author's words follow the section's opening paragraph, if it has one."""
    parsed = markdown.parse(commentary) if commentary.strip() else ()
    if parsed and all(isinstance(block, Text | Heading) for block in parsed):
        parsed = (Text(content=markdown.prose(commentary)),)
    comments = (
        Callout(tone="comment", content=block.content) if isinstance(block, Text) else block
        for block in parsed
    )
    opening = int(isinstance(blocks[0], Text))
    return (*blocks[:opening], *comments, *blocks[opening:])
