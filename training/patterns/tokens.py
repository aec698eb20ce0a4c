"""A corpus as one run of tokens. Each token has a symbol in each layer, and a pattern is a row of symbols."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from firstlang.models.text.hashing import code_points
from firstlang.models.text.lexicon import TAGS, lexicon
from firstlang.models.text.normalising import normalise
from firstlang.models.text.tagging import tag
from firstlang.models.text.tokenising import character_table, classify, tokenise
from firstlang.training.quoting import Quote, quote

LAYERS = ("words", "grammar", "ending", "typing")
WORDS, GRAMMAR, ENDING, TYPING = range(len(LAYERS))
LONGEST = {WORDS: 3, GRAMMAR: 3, ENDING: 1, TYPING: 1}  # of the patterns that are counted; `completed` goes further
NOTHING = 0  # the symbol between texts, and of a token that has none in a layer
ENGLISH = 0.75  # the share of tokens that the lexicon must have, for its word classes to mean anything
NEARLY_ALWAYS = 0.85
NAME = "NAME"
_CLASSES = {
    **dict.fromkeys(("NNP", "NNPS"), NAME),
    **dict.fromkeys(("JJ", "JJR", "JJS"), "ADJECTIVE"),
    **dict.fromkeys(("RB", "RBR", "RBS"), "ADVERB"),
    **dict.fromkeys(("VB", "VBP"), "VERB"),
    **dict.fromkeys(("VBD", "VBN"), "VERB-ed"),
    **{"VBZ": "VERB-s", "VBG": "VERB-ing", "NN": "NOUN", "NNS": "NOUN-s", "CD": "NUMBER"},
}
_AUXILIARIES = frozenset("am is are was were be been being have has had do does did not n't 's 'm 're 've".split())
_SUFFIX = re.compile("(able|al|ance|ence|ful|ic|ise|ity|ive|ize|less|ly|ment|ness|our|ous|tion)s?$")
_MARKS = {
    ",": "a comma",
    ".": "a full stop",
    ";": "a semicolon",
    ":": "a colon",
    "?": "a question mark",
    "!": "an exclamation mark",
}

Pattern = tuple[tuple[int, int], ...]  # a layer and a symbol for each token


@dataclass(frozen=True)
class Tokens:
    texts: list[str]
    names: list[str]  # of the symbols
    symbols: np.ndarray  # (layers, tokens)
    spans: np.ndarray  # (tokens, 2), in its text
    text_of: np.ndarray
    words: np.ndarray  # how many each text has

    def ngrams(self) -> Iterator[tuple[int, int, np.ndarray, np.ndarray]]:
        """For each layer and length: where its n-grams start, and a number that equal ones share."""
        for layer, longest in LONGEST.items():
            symbols = self.symbols[layer]
            starts, numbers = np.arange(len(symbols)), np.zeros(len(symbols), np.int64)
            is_new = np.full(len(symbols), layer == WORDS)  # or it is counted as words already
            for offset in range(longest):
                kept = symbols[starts + offset] != NOTHING
                starts, last = starts[kept], starts[kept] + offset
                numbers = np.unique(numbers[kept] * len(self.names) + symbols[last], return_inverse=True)[1]
                is_new = is_new[kept] | (symbols[last] != self.symbols[WORDS, last])
                yield layer, offset + 1, starts[is_new], numbers[is_new]

    def pattern_at(self, layer: int, start: int, length: int) -> Pattern:
        return tuple((layer, symbol) for symbol in self.symbols[layer, start : start + length].tolist())

    def find(self, pattern: Pattern) -> np.ndarray:
        starts = np.flatnonzero(self.symbols[pattern[0][0]] == pattern[0][1])
        for offset, (layer, symbol) in enumerate(pattern[1:], start=1):
            starts = starts[self.symbols[layer, starts + offset] == symbol]
        return starts

    def completed(self, pattern: Pattern, starts: np.ndarray) -> Pattern:
        """With the words that nearly always fill it or stand beside it there: "am agree" gives "i am agree"."""

        def usual(offset: int) -> Pattern:
            counts = np.bincount(self.symbols[WORDS].take(starts + offset, mode="clip"))
            word = int(counts.argmax())
            is_usual = counts[word] >= NEARLY_ALWAYS * len(starts) and _is_word(self.names[word])
            return ((WORDS, word),) if is_usual else ()

        if pattern[0][0] == TYPING:
            return pattern
        pattern, first = tuple((usual(offset) or (slot,))[0] for offset, slot in enumerate(pattern)), 0
        while word := usual(first + len(pattern)):
            pattern += word
        while word := usual(first - 1):
            pattern, first = word + pattern, first - 1
        return pattern

    def spelt(self, pattern: Pattern) -> str:
        words = " ".join("I" if (name := self.names[symbol]) == "i" else name for _, symbol in pattern)
        return _MARKS.get(words, words)

    def kind(self, pattern: Pattern, starts: np.ndarray) -> str:
        """Its layer; or "name", which tells where a writer lives and nothing of their English."""
        layers = [layer for at, (layer, symbol) in enumerate(pattern) if symbol != self.symbols[WORDS, starts[0] + at]]
        if layers:
            return LAYERS[max(layers)]
        classes = (np.bincount(self.symbols[GRAMMAR, starts + at]).argmax() for at in range(len(pattern)))
        if any(self.names[usual] == NAME for usual in classes):
            return "name"
        return "words" if any(_is_word(self.names[symbol]) for _, symbol in pattern) else "punctuation"

    def quote(self, start: int, length: int) -> Quote:
        return quote(self.texts[self.text_of[start]], self.spans[start, 0], self.spans[start + length - 1, 1])


def tokens_of(texts: Sequence[str]) -> Tokens:
    texts, numbers = [normalise(text) for text in texts], {"": NOTHING}
    symbols, spans, listed, words = [], [], [], []
    for text in texts:
        points = code_points(text)
        kinds, lower = classify(points, character_table())
        own = tokenise(kinds, lower)
        _, tags, is_listed = tag(points, kinds, lower, own, lexicon())
        names = [_names(text, start, end, TAGS[number]) for start, end, number in np.c_[own, tags].tolist()]
        flat = [numbers.setdefault(name, len(numbers)) for token in (*names, ("",) * len(LAYERS)) for name in token]
        symbols.append(np.array(flat, np.int32).reshape(-1, len(LAYERS)))
        spans.append(np.vstack([own, [0, 0]]))
        listed.append(is_listed)
        words.append(sum(_is_word(token[WORDS]) for token in names))
    layers, in_lexicon = np.concatenate(symbols).T.copy(), np.concatenate(listed)
    if in_lexicon.sum() < ENGLISH * len(in_lexicon):
        layers[GRAMMAR] = NOTHING
    text_of = np.repeat(np.arange(len(texts)), [len(own) for own in spans])
    return Tokens(texts, list(numbers), layers, np.concatenate(spans), text_of, np.array(words))


def _names(text: str, start: int, end: int, tag: str) -> tuple[str, str, str, str]:
    word = text[start:end].lower()
    word_class = word if word in _AUXILIARIES else _CLASSES.get(tag, word)
    ending = f"…{found[1]}" if (found := _SUFFIX.search(word, 3)) else ""
    return word, word_class, ending, _typing(text[max(start - 4, 0) : start], text[start:end], text[end : end + 2])


def _typing(before: str, token: str, after: str) -> str:
    if token in _MARKS:
        if before.endswith(" "):
            return f"a space before {_MARKS[token]}"
        return f"no space after {_MARKS[token]}" if after.isalpha() and before[-2:].isalpha() else ""
    if token == "i" and not after.startswith("."):
        return "i in lower case"
    ending = before.rstrip()
    if token[0].islower() and ending != before and ending.endswith((".", "?", "!")) and ending[-3:-1].isalpha():
        return "a sentence starts in lower case"
    return "two spaces" if before.endswith("  ") else ""


def _is_word(token: str) -> bool:
    return token[:1].isalnum() or len(token) > 1
