"""Penn-style tokens: words, clitics split off, and each other mark alone."""

import unicodedata
from functools import cache

import numpy as np

from firstlang.models.text.compiling import compiled

SPACE, MARK, DIGIT, LOWER, UPPER = range(5)
_PLANE = 0x10000  # characters past it, emoji for the most part, are marks
_APOSTROPHE, _HYPHEN, _POINT, _COMMA = map(ord, "'-.,")
_N, _T = map(ord, "nt")
_CLITICS = tuple(int.from_bytes(clitic) for clitic in (b"s", b"m", b"d", b"re", b"ve", b"ll"))


@cache
def character_table() -> np.ndarray:
    """(characters, 2): each one's kind and its lower case."""
    kinds = {"L": LOWER, "M": LOWER, "N": DIGIT}
    table = np.empty((_PLANE, 2), np.uint16)
    characters = list(map(chr, range(_PLANE)))
    table[:, 0] = [
        SPACE if c.isspace() else UPPER if c.isupper() else kinds.get(unicodedata.category(c)[0], MARK)
        for c in characters
    ]
    table[0xFE00:0xFE10, 0] = MARK  # variation selectors belong to emoji
    table[:, 1] = [ord(c.lower()[0]) for c in characters]
    return table


@compiled
def classify(text: np.ndarray, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each character's kind and lower case, followed by two spaces for looking ahead."""
    kinds = np.zeros(len(text) + 2, np.uint8)
    lower = np.zeros(len(text) + 2, np.uint32)
    for i, point in enumerate(text):
        kinds[i] = table[point, 0] if point < _PLANE else MARK
        lower[i] = table[point, 1] if point < _PLANE else point
    return kinds, lower


@compiled
def tokenise(kinds: np.ndarray, lower: np.ndarray) -> np.ndarray:
    """(tokens, 2): each token's start and end."""
    spans = np.empty((len(kinds), 2), np.int32)
    count = start = 0
    while start < len(kinds):
        end = start + 1
        if kinds[start] != SPACE:
            split = start
            if kinds[start] != MARK:
                while kinds[end] >= DIGIT or _joins(kinds, lower, end):
                    end += 1
                split = _clitic_start(lower, start, end)
            if split > start:
                spans[count, 0], spans[count, 1] = start, split
                count += 1
            spans[count, 0], spans[count, 1] = split, end
            count += 1
        start = end
    return spans[:count]


@compiled
def _joins(kinds: np.ndarray, lower: np.ndarray, at: int) -> bool:
    if lower[at] == _APOSTROPHE or lower[at] == _HYPHEN:
        return kinds[at + 1] >= DIGIT
    return (lower[at] == _POINT or lower[at] == _COMMA) and kinds[at - 1] == DIGIT and kinds[at + 1] == DIGIT


@compiled
def _clitic_start(lower: np.ndarray, start: int, end: int) -> int:
    if end - start < 3:
        return start
    last = lower[end - 1]
    if lower[end - 2] == _APOSTROPHE:
        if last == _T and lower[end - 3] == _N:
            return end - 3
        if last in _CLITICS[:3]:
            return end - 2
    elif lower[end - 3] == _APOSTROPHE and last < 256 and lower[end - 2] * 256 + last in _CLITICS:
        return end - 3
    return start
