"""A text as sequences of symbols. A feature space is the n-grams of one such view."""

from dataclasses import dataclass

import numpy as np

from firstlang.models.text.compiling import compiled
from firstlang.models.text.hashing import SEED, code_points, roll
from firstlang.models.text.lexicon import CONTENT_TAGS, Lexicon, lexicon
from firstlang.models.text.tagging import tag
from firstlang.models.text.tokenising import LOWER, MARK, UPPER, character_table, classify, tokenise

VIEWS = ("rchar", "char", "bow", "pos", "mixed", "shape", "func", "miss", "token")
RCHAR, CHAR, BOW, POS, MIXED, SHAPE, FUNC, MISS, TOKEN = range(len(VIEWS))
SHORT_WORD = 3  # stands in for a list of function words, which the lexicon has for English alone
_BLANK = ord(" ")


@dataclass(frozen=True, slots=True)
class Text:
    string: str
    symbols: np.ndarray  # uint64; view v is symbols[bounds[v, 0]:bounds[v, 1]]
    bounds: np.ndarray

    def view(self, view: int) -> np.ndarray:
        return self.symbols[self.bounds[view, 0] : self.bounds[view, 1]]

    @property
    def words(self) -> int:
        return int(self.bounds[BOW, 1] - self.bounds[BOW, 0])


def analyse(normalised: str) -> Text:
    return Text(normalised, *_views(code_points(normalised), character_table(), lexicon()))


@compiled
def _views(text: np.ndarray, table: np.ndarray, lexicon: Lexicon) -> tuple[np.ndarray, np.ndarray]:
    kinds, lower = classify(text, table)
    spans = tokenise(kinds, lower)
    words, tags, listed = tag(text, kinds, lower, spans, lexicon)

    room = np.full(len(VIEWS), len(spans))
    room[RCHAR] = len(text)
    room[CHAR] = len(text) + len(spans)
    room[MISS] = 1
    for i in range(len(spans)):
        room[MISS] += 0 if listed[i] else spans[i, 1] - spans[i, 0] + 1
    bounds = np.empty((len(VIEWS), 2), np.int64)
    bounds[:, 0] = np.cumsum(room) - room
    symbols = np.empty(room.sum(), np.uint64)
    for j in range(len(text)):
        symbols[j] = text[j]
    char, bow, func, miss = bounds[CHAR, 0], bounds[BOW, 0], bounds[FUNC, 0], bounds[MISS, 0]
    symbols[miss] = _BLANK
    miss += 1

    for i in range(len(spans)):
        start, end = spans[i, 0], spans[i, 1]
        is_word = kinds[start] != MARK or end - start > 1
        is_function = tags[i] >= CONTENT_TAGS or end - start <= SHORT_WORD
        if i:
            symbols[char] = _BLANK
            char += 1
        shape = SEED
        for j in range(start, end):
            symbols[char] = lower[j]
            char += 1
            if j == start or kinds[j] != kinds[j - 1]:
                shape = roll(shape, np.uint64(text[j] if kinds[j] == MARK else kinds[j]))
        symbols[bounds[TOKEN, 0] + i] = words[i]
        symbols[bounds[POS, 0] + i] = tags[i]
        symbols[bounds[MIXED, 0] + i] = words[i] if is_function else np.uint64(tags[i])
        symbols[bounds[SHAPE, 0] + i] = roll(shape, np.uint64(spans[i, 0] == spans[i - 1, 1]))
        if is_word:
            symbols[bow] = words[i]
            bow += 1
        if is_function:
            symbols[func] = words[i]
            func += 1
        if not listed[i] and (kinds[start] == LOWER or kinds[start] == UPPER):
            for j in range(start, end):
                symbols[miss] = lower[j]
                miss += 1
            symbols[miss] = _BLANK
            miss += 1

    bounds[:, 1] = bounds[:, 0] + room
    bounds[CHAR, 1], bounds[BOW, 1], bounds[FUNC, 1], bounds[MISS, 1] = char, bow, func, miss
    return symbols, bounds
