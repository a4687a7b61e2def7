"""The story's slides: a summary, a slide for each finding, and the cautions that are left."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from regreport.document.blocks import Block, Figure, Heading, Section, Table
from regreport.render.slides.canvas import Slide
from regreport.render.slides.deck import Deck
from regreport.render.slides.finding_slides import finding_slides
from regreport.render.slides.story import Chapter, Point, chapter_of, spoken
from regreport.render.slides.storyboard import section_slides
from regreport.render.slides.summary_slides import closing_slide, summary_slide

MOST_SLIDES = 15
"""With the cover."""
WHERE_WE_STAND = ("scores", "trend")


@dataclass
class _Told:
    """A chapter's slides."""

    chapter: Chapter
    summary: list[Slide] = field(default_factory=list)
    points: list[tuple[Point, list[Slide]]] = field(default_factory=list)
    commentary: list[Slide] = field(default_factory=list)
    warns_later: bool = False
    """Whether it has warnings that are not shown whole on its own slides."""
    left_out: list[Point] = field(default_factory=list)
    """Those that are not shown, or are cut short."""

    @property
    def is_untold(self) -> bool:
        return not (self.summary or self.points)

    @property
    def slides(self) -> list[Slide]:
        """The commentary follows the slide that it comments on."""
        first, *later = [*filter(None, [self.summary]), *(own for _, own in self.points)] or [[]]
        return [*first, *self.commentary, *(slide for own in later for slide in own)]


def story_slides(deck: Deck, front: Sequence[Section]) -> tuple[list[Slide], list[Section]]:
    """The slides, and as sections for an appendix whatever they leave out."""
    told = [_tell(deck, chapter_of(section)) for section in front]
    while (
        sum(len(own.slides) for own in told) + any(own.warns_later for own in told) >= MOST_SLIDES
    ):
        if not _shorten(told):
            break
    slides = _in_order(told)
    if any(own.warns_later for own in told):
        slides.append(closing_slide(deck, [own.chapter for own in told]))
    for chapter in (own.chapter for own in told if slides and own.is_untold):
        heading = f"{chapter.section.title}: {chapter.section.headline or ''}".strip()
        slides[0].notes += [heading, *spoken([*chapter.opening, *chapter.commentary])]
    return slides, [rest for own in told if (rest := _rest(own)).blocks]


def _in_order(told: Sequence[_Told]) -> list[Slide]:
    """The summary's own exhibits say what matters, so they wait for where we stand."""
    slides: list[Slide] = []
    waiting: list[Slide] = []
    for own in told:
        if own.chapter.section.name not in WHERE_WE_STAND:
            slides, waiting = slides + waiting, []
        now = len(own.summary) + len(own.commentary) if own.summary else len(own.slides)
        slides += own.slides[:now]
        waiting += own.slides[now:]
    return slides + waiting


def _tell(deck: Deck, chapter: Chapter) -> _Told:
    told, section = _Told(chapter), chapter.section
    unshown: list[Block] = [*chapter.warnings, *chapter.commentary]
    if chapter.is_summary:
        summary, unshown = summary_slide(deck, chapter)
        told.summary = [summary]
    for point in chapter.points:
        opens = told.is_untold
        title = (opens and section.headline) or point.exhibit.finding or point.exhibit.title
        words = [*chapter.opening, *point.remarks] if opens else point.remarks
        slides, shown, whole = finding_slides(
            deck, point.exhibit, title, section.title, unshown if opens else [], words
        )
        unshown = [block for block in unshown if block not in shown]
        told.points += [(point, slides)] if slides else []
        told.left_out += [] if whole else [point]
    told.warns_later = any(warning in unshown for warning in chapter.warnings)
    if any(block in unshown for block in chapter.commentary):
        told.commentary = _commentary_slides(deck, chapter)
    return told


def _commentary_slides(deck: Deck, chapter: Chapter) -> list[Slide]:
    """Under the author's own heading, if it opens with one."""
    blocks, title = chapter.commentary, f"{chapter.section.title}: commentary"
    if isinstance(heading := blocks[0], Heading):
        blocks, title = blocks[1:], heading.text
    section = chapter.section.model_copy(update={"headline": title, "blocks": tuple(blocks)})
    return section_slides(deck, section, large=True)


def _shorten(told: Sequence[_Told]) -> bool:
    """Take out the least important slide, or exhibit. False if there is none.

    The later exhibits of the longest chapters go first, then the ends of long commentaries, which
    stay in the notes, and then the last chapters' only exhibits.
    """
    longest = max(reversed(told), key=lambda own: len(own.summary) + len(own.points))
    wordiest = max(reversed(told), key=lambda own: len(own.commentary))
    if len(longest.summary) + len(longest.points) > 1:
        _drop_point(longest)
    elif len(wordiest.commentary) > 1:
        wordiest.commentary.pop()
        wordiest.commentary[-1].notes = spoken(wordiest.chapter.commentary)
        wordiest.commentary[-1].topic += " · continued in the speaker notes"
    elif last := next((own for own in reversed(told) if own.points), None):
        _drop_point(last)
        last.warns_later = bool(last.chapter.warnings)
    else:
        return False
    return True


def _drop_point(told: _Told) -> None:
    point, _ = told.points.pop()
    if point not in told.left_out:
        told.left_out.append(point)


def _rest(told: _Told) -> Section:
    chapter = told.chapter
    blocks: list[Block] = [*chapter.opening] if told.is_untold else []
    remarks = {id(point.exhibit): point.remarks for point in (*told.left_out, *chapter.supporting)}
    for block in chapter.section.blocks:
        if isinstance(block, Table | Figure) and id(block) in remarks:
            blocks += [*remarks[id(block)], block]
    headline = chapter.section.headline if told.is_untold else None
    return chapter.section.model_copy(update={"blocks": tuple(blocks), "headline": headline})
