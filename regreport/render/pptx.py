"""A document as PowerPoint slides, with native charts and tables."""

from pathlib import Path

from regreport.document.blocks import Document
from regreport.render.slides.deck import Deck
from regreport.render.slides.storyboard import add_section


def render_pptx(document: Document, template: Path | None = None) -> bytes:
    """The front sections, then the appendix; on the `template`'s master if one is given."""
    deck = Deck(document, template)
    deck.cover()
    if document.provenance:
        deck.add_cover_notes("\n".join(map(": ".join, document.provenance.facts.items())))
    front = [section for section in document.sections if not section.appendix]
    back = [section for section in document.sections if section.appendix]
    for section in front:
        add_section(deck, section)
    if front and back:
        deck.divider("Appendix", " · ".join(section.title for section in back))
    for section in back:
        add_section(deck, section)
    return deck.save()
