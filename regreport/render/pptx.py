"""A document as PowerPoint slides, with native charts and tables."""

from pathlib import Path
from typing import get_args

from regreport.document.blocks import Document
from regreport.render.slides.deck import Deck
from regreport.render.slides.short_deck import story_slides
from regreport.render.slides.storyboard import section_slides
from regreport.spec import SectionName


def render_pptx(document: Document, template: Path | None = None) -> bytes:
    """The cover and the story; then, in a full deck, all that the story leaves out.

    A document with no story, such as a study or an appendix alone, is shown block by block.
    The slides are on the `template`'s master if one is given.
    """
    deck = Deck(document, template)
    front = [section for section in document.sections if not section.appendix]
    back = [section for section in document.sections if section.appendix]
    if document.deck == "short" or any(section.name in get_args(SectionName) for section in front):
        slides, rest = story_slides(deck, front)
        back = [] if slides and document.deck == "short" else rest + back
    else:
        slides = [slide for section in front for slide in section_slides(deck, section)]

    deck.cover()
    for slide in slides:
        deck.add(slide)
    if slides and back:
        deck.divider("Appendix", " · ".join(section.title for section in back))
    for section in back:
        for slide in section_slides(deck, section):
            deck.add(slide)
    return deck.save()
