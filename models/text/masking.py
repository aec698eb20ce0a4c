"""Masks proper nouns, which can give a first language away without telling of the writer's English."""

import re

import numpy as np

from firstlang.models.text.lexicon import hash_words, lexicon

MASK = "Name"
# A word, after the mark that ends the last sentence if it opens one.
_WORD = re.compile(r"((?:^|[.!?\n])[^\w.!?\n]{0,8})?([^\W\d_]{3,})(?![^\W\d_]|'t\b)")


def mask_names(text: str) -> str:
    """A name has a capital inside a sentence, or is a word that the lexicon lacks without its capital."""
    words = [word for _, word in _WORD.findall(text)]
    listed = zip(_listed([w.lower() for w in words]), _listed([w.capitalize() for w in words]), strict=True)

    def masked(match: re.Match[str]) -> str:
        opening, word = match.groups()
        in_lower_case, with_capital = next(listed)
        if word[0].isupper():
            is_name = not (in_lower_case and (opening is not None or word.isupper()))
        else:
            is_name = with_capital and not in_lower_case
        return (opening or "") + MASK if is_name else match[0]

    return _WORD.sub(masked, text)


def _listed(words: list[str]) -> list[bool]:
    keys, hashes = lexicon().keys, hash_words(words)
    return (keys[np.searchsorted(keys, hashes)] == hashes).tolist()
