"""Joins a printed paragraph's lines, and the words that were broken across them."""

import re
import unicodedata
from functools import cache

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]++)-\n([^\W\d_]+)")


def unbroken(paragraphs: list[str]) -> str:
    """A line for each paragraph."""

    def mended(broken: re.Match[str]) -> str:
        start, end = broken.groups()
        return f"{start}-{end}" if _is_compound(start, end, used) else start + end

    texts = [_LIGATURE.sub(lambda sign: unicodedata.normalize("NFKC", sign[0]), text) for text in paragraphs]
    used = frozenset(re.findall(r"[\w-]+", " ".join(texts).lower()))
    texts = [_BROKEN_WORD.sub(mended, text.replace("\xad\n", "")) for text in texts]
    return "\n".join(re.sub(r"(?<=\S[-–—/])\n", "", text).replace("\n", " ") for text in texts)


def _is_compound(start: str, end: str, used: frozenset[str]) -> bool:
    """Whether the writer typed the hyphen. The essay's own spelling decides, and then the lexicon."""
    if end[0].isupper() and not start.isupper():
        return True
    start, end = start.lower(), end.lower()
    if start + end in used or f"{start}-{end}" in used:
        return start + end not in used
    if start + end in _english() or f"{start}-{end}" in _english():
        return f"{start}-{end}" in _english()
    return len(end) > 2 and start in _english() and end in _english()


@cache
def _english() -> frozenset[str]:
    from firstlang.models.text.lexicon import textblob_lines

    return frozenset(word for line in textblob_lines("en-lexicon.txt") if (word := line.split()[0]).islower())
