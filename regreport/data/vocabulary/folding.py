"""One spelling for words that differ only in case, accents, apostrophes or punctuation."""

import re
import unicodedata

_APOSTROPHES = "'’‘`´ʼ\x92\ufffd"
_UNMARKED = dict.fromkeys([*range(0x300, 0x370), *map(ord, _APOSTROPHES)])
_SPACED = str.maketrans(dict.fromkeys('.,;:!?¿¡"“”„«»()[]{}<>/\\|_*#=~-–—−·', " "))
_OTHER_GENDER = r"(?:[aeo]s?|[is]|[lnstv]e|ere|euse|ive)"
_SECOND_ENDING = re.compile(rf"(?<=[a-z]{{3}})(?: ?\({_OTHER_GENDER}\)|[/·.-]{_OTHER_GENDER}\b)+")
# Some exports write a space for an apostrophe: "don t", "d accord".
_LOST_APOSTROPHE = re.compile(r"(?<=n) (?=t\b)|(?<=\b[cdjlmns]) (?=[aeiouh][a-z])")


def unaccented(text: str) -> str:
    """Text without accents and apostrophes."""
    if text.isascii():
        return text.replace("'", "").replace("`", "")
    # The first is a curly apostrophe in UTF-8 that was read as Windows text.
    text = text.replace("â€™", "").replace("´", "")
    return unicodedata.normalize("NFKD", text).translate(_UNMARKED)


def without_second_ending(text: str) -> str:
    """Unaccented lower case, in which "Satisfecho/a" and "Satisfait(e)" have one ending."""
    return _SECOND_ENDING.sub("", unaccented(text).casefold())


def folded(text: str) -> str:
    """Words as the word lists hold them."""
    words = without_second_ending(text).translate(_SPACED).split()
    return _LOST_APOSTROPHE.sub("", " ".join(words))
