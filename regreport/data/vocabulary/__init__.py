"""The words of questionnaires: which are no answer, which form a scale, and what a name says.

The words are data: a file for each language in `languages/`, and `tools.toml`. Only a whole label,
a whole set of labels or a whole name is recognised, never one word in it.
"""

from regreport.data.vocabulary.gap_words import (
    is_neutral,
    is_no_answer,
    is_off_scale,
    is_unsure,
    label_kind,
    may_be_no_answer,
)
from regreport.data.vocabulary.headings import name_kind, tool_columns
from regreport.data.vocabulary.known_scales import good_end, known_scale
from regreport.data.vocabulary.numbering import is_band, phrase, split_number

__all__ = [
    "good_end",
    "is_band",
    "is_neutral",
    "is_no_answer",
    "is_off_scale",
    "is_unsure",
    "known_scale",
    "label_kind",
    "may_be_no_answer",
    "name_kind",
    "phrase",
    "split_number",
    "tool_columns",
]
