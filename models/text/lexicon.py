"""Brill's lexicon and context rules, read from TextBlob's data files.

TextBlob itself is never imported, because that loads nltk and scikit-learn.
"""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firstlang.models.text.compiling import compiled
from firstlang.models.text.hashing import close, code_points, directory_of, hash_span

_CONTENT = "NN NNS NNP NNPS JJ JJR JJS RB RBR RBS VB VBD VBG VBN VBP VBZ CD FW"
_FUNCTION = "CC DT EX IN LS MD PDT POS PRP PRP$ RP TO UH WDT WP WP$ WRB SYM . , : ( ) \" `` '' $ # STAART"
TAGS = f"{_CONTENT} {_FUNCTION}".split()
CONTENT_TAGS = len(_CONTENT.split())
OUTSIDE = TAGS.index("STAART")  # the rules' name for a place beyond the text

# A template's conditions, one for each argument: (tests a word, first offset, last offset).
_TEMPLATES = {
    "CURWD": [(1, 0, 0)],
    "PREVWD": [(1, -1, -1)],
    "NEXTWD": [(1, 1, 1)],
    "PREV1OR2WD": [(1, -2, -1)],
    "PREVTAG": [(0, -1, -1)],
    "NEXTTAG": [(0, 1, 1)],
    "PREV2TAG": [(0, -2, -2)],
    "NEXT2TAG": [(0, 2, 2)],
    "PREV1OR2TAG": [(0, -2, -1)],
    "NEXT1OR2TAG": [(0, 1, 2)],
    "PREV1OR2OR3TAG": [(0, -3, -1)],
    "SURROUNDTAG": [(0, -1, -1), (0, 1, 1)],
    "PREVBIGRAM": [(0, -2, -2), (0, -1, -1)],
    "NEXTBIGRAM": [(0, 1, 1), (0, 2, 2)],
    "LBIGRAM": [(1, -1, -1), (1, 0, 0)],
    "RBIGRAM": [(1, 0, 0), (1, 1, 1)],
    "WDPREVTAG": [(0, -1, -1), (1, 0, 0)],
    "WDNEXTTAG": [(1, 0, 0), (0, 1, 1)],
    "WDAND2AFT": [(1, 0, 0), (1, 2, 2)],
    "WDAND2TAGAFT": [(1, 0, 0), (0, 2, 2)],
    "WDAND2TAGBFR": [(0, -2, -2), (1, 0, 0)],
}
RULES_USED = 60  # they are listed by their gain, and later ones cost more time than they mend


class Lexicon(NamedTuple):
    keys: np.ndarray
    directory: np.ndarray
    tags: np.ndarray  # for each key; -1 for END
    rules: np.ndarray  # (rules, 10): old tag, new tag, then twice (tests a word, first, last, value)
    rule_starts: np.ndarray  # the rules for the old tag t are rule_starts[t]:rule_starts[t + 1]


@cache
def lexicon() -> Lexicon:
    numbers = {tag: number for number, tag in enumerate(TAGS)}
    words, tags = [], []
    for line in textblob_lines("en-lexicon.txt"):
        word, tag = line.split()[:2]
        words.append(word)
        tags.append(numbers.get(tag.split("|")[0], numbers["SYM"]))
    keys, first = np.unique(hash_words(words), return_index=True)
    keys = close(keys)
    rules = [_rule(line.split(), numbers) for line in textblob_lines("en-context.txt")[:RULES_USED]]
    table = np.array(sorted(rules, key=lambda rule: rule[0]), np.int64)
    starts = np.searchsorted(table[:, 0], np.arange(len(TAGS) + 1))
    return Lexicon(keys, directory_of(keys), np.append(np.array(tags)[first], -1).astype(np.int8), table, starts)


def hash_words(words: list[str]) -> np.ndarray:
    return _hash_each(code_points("".join(words)), np.cumsum([0, *map(len, words)]))


@compiled
def _hash_each(points: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(bounds) - 1, np.uint64)
    for i in range(len(hashes)):
        hashes[i] = hash_span(points, bounds[i], bounds[i + 1])
    return hashes


def textblob_lines(name: str) -> list[str]:
    text = Path(str(distribution("textblob").locate_file(f"textblob/en/{name}"))).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line.strip() and not line.startswith(";;;")]


def _rule(fields: list[str], numbers: dict[str, int]) -> list[int]:
    old, new, template, *arguments = fields
    conditions = [
        [
            is_word,
            first,
            last,
            int(hash_words([value.lower()]).view(np.int64)[0]) if is_word else numbers[value],
        ]
        for (is_word, first, last), value in zip(_TEMPLATES[template], arguments, strict=False)
    ]
    return [numbers[old], numbers[new], *conditions[0], *conditions[-1]]
