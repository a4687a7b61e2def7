"""The two papers' experiments as documents. Their sections take the names of a report's."""

from collections.abc import Sequence

from regreport.document.blocks import Document, Paragraph, Section, Text
from regreport.document.compose import empty_document, with_commentary
from regreport.document.parts import small
from regreport.document.provenance import versions
from regreport.errors import SpecError
from regreport.spec import ReportSpec


def assemble(
    title: str, subtitle: str, sections: Sequence[Section], options: ReportSpec
) -> Document:
    """The document as the options ask for it. An option that would be lost is refused."""
    given = options.model_dump(exclude_defaults=True)
    for name in ("model", "measure"):
        if name in given:
            raise SpecError(f"{name!r} is an option of an analysis's report. Leave it out.")
    known = {section.name: section for section in sections}
    wanted = list(dict.fromkeys(given.get("sections", known)))
    commentary = {str(name): words for name, words in options.commentary.items()}
    if absent := [name for name in (*wanted, *commentary) if name not in known]:
        raise SpecError(f"This study has no section {absent[0]!r}. Choose from {', '.join(known)}.")

    def commented(name: str) -> Section:
        blocks = with_commentary(known[name].blocks, commentary.get(name, ""))
        return known[name].model_copy(update={"blocks": blocks})

    content = {"sections": tuple(map(commented, wanted))}
    return empty_document(title, subtitle, options).model_copy(update=content)


def methods_section(points: tuple[Paragraph, ...], seed: int) -> Section:
    made = small(f"Made by regreport {versions()['regreport']} with seed {seed}.")
    blocks = (Text(content=points), made)
    return Section(name="methods", title="Methods and references", blocks=blocks, appendix=True)
