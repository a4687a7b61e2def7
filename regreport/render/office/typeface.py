"""How much room text takes. PowerPoint does not refit text until someone edits it."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from regreport.errors import OutputError
from regreport.render.layout.column_widths import BOLD
from regreport.render.layout.fonts import FALLBACK, FontFace, face
from regreport.render.layout.line_breaks import PERIOD, SLACK
from regreport.render.office.drawing import StyledParagraph

LEADING = 1.2

# Free fonts whose characters are as wide as those of the Office fonts.
_SAME_WIDTHS = {
    "arial": "Liberation Sans",
    "helvetica": "Liberation Sans",
    "calibri": "Carlito",
    "times new roman": "Liberation Serif",
}


@dataclass(frozen=True)
class Typeface:
    face: FontFace

    @classmethod
    def named(cls, name: str) -> Self:
        """The font, or its free twin. If neither is installed, a wide one, to be safe."""
        for family in filter(None, (name, _SAME_WIDTHS.get(name.casefold()))):
            with suppress(OutputError):
                return cls(face(family))
        return cls(face(FALLBACK))

    def width(self, text: str, size: float, bold: bool = False) -> float:
        widest = max(self.face.width(line, size) for line in text.split("\n"))
        return widest * (BOLD if bold else 1)

    def wrap(self, text: str, size: float, width: float, bold: bool = False) -> list[str]:
        size *= BOLD if bold else 1
        parts = text.split("\n")
        return [line for part in parts for line in self.face.wrap(part, size, width) or [""]]

    def lines(self, para: StyledParagraph, width: float) -> list[str]:
        bold = para.bold or 3 * sum(len(s.text) for s in para.spans if s.bold) > len(para.text)
        if any(span.code for span in para.spans):
            width *= 0.75
        # A little is held back, as no two programs break lines quite alike.
        return self.wrap(para.text, para.size, 0.99 * (width - para.indent), bold)

    def may_break_period(self, text: str, size: float, width: float, bold: bool = False) -> bool:
        """Whether a line may end inside a wave's name, such as Q4 2025.

        Only then is it given a no-break space, as a search for the name may not match one.
        """
        names = len(PERIOD.findall(text))
        wraps = (self.wrap(text, size, width * (1 + SLACK * n / 2), bold) for n in range(-2, 3))
        return names > 0 and any(len(PERIOD.findall("\n".join(own))) < names for own in wraps)

    def height(self, paras: Iterable[StyledParagraph], width: float) -> float:
        return sum(p.before + LEADING * p.size * len(self.lines(p, width)) for p in paras)

    def shortened(self, text: str, size: float, width: float, most: float) -> list[str]:
        """The text in at most `most` lines, cut in the middle: labels often differ at the end."""
        lines = self.wrap(text, size, width)
        keep = min(len(text), sum(map(len, lines[: math.floor(most)])))
        while len(lines) > most and keep > 2:
            keep -= 1 + keep // 20
            lines = self.wrap(_ends(text, keep // 2), size, width)
        return lines


def _ends(text: str, length: int) -> str:
    """The start and the end, each in whole words if it has any."""
    start = text[: length + 1].rpartition(" ")[0] or text[:length]
    end = text[-length - 1 :].partition(" ")[2] or text[-length:]
    return f"{start.rstrip()} … {end.lstrip()}"
