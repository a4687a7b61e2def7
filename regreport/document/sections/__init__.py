"""One module for each section. Its `write(problem, options)` gives a `Draft`."""

from collections.abc import Sequence
from typing import NamedTuple

from regreport.document.blocks import Block
from regreport.errors import UndefinedError


class Draft(NamedTuple):
    headline: str | None
    blocks: Sequence[Block]


class NotApplicable(UndefinedError):
    """The section is left out, with a word why, unless it has commentary or is all there is."""


class NotAsked(NotApplicable):
    """The same, where the absence needs no remark, as of segments when `by` is not set."""
