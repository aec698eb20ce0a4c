"""Penn tags: a word's commonest tag, a guess for an unknown word, then the context rules."""

import numpy as np

from firstlang.models.text.compiling import compiled
from firstlang.models.text.hashing import find, hash_span, search_start
from firstlang.models.text.lexicon import OUTSIDE, TAGS, Lexicon
from firstlang.models.text.prefetching import prefetch
from firstlang.models.text.tokenising import DIGIT, MARK, UPPER

NN, NNS, NNP, NNPS, RB, VBG, VBN, CD, SYM, STOP = map(
    TAGS.index, ["NN", "NNS", "NNP", "NNPS", "RB", "VBG", "VBN", "CD", "SYM", "."]
)
_D, _E, _G, _L, _N, _S, _Y = map(ord, "deglnsy")
_MARGIN = 3


@compiled
def tag(
    text: np.ndarray, kinds: np.ndarray, lower: np.ndarray, spans: np.ndarray, lexicon: Lexicon
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each token: its lower-cased hash, its tag, and whether the lexicon has it."""
    keys, directory, listed_tags, rules, rule_starts = lexicon
    # Tags and words, with a margin for the rules to look into.
    context = np.full((2, len(spans) + 2 * _MARGIN), OUTSIDE, np.int64)
    words = np.empty(len(spans), np.uint64)
    listed = np.empty(len(spans), np.bool_)
    for i in range(len(spans)):
        words[i] = hash_span(lower, spans[i, 0], spans[i, 1])
    for word in words:
        prefetch(keys, search_start(word, directory))
    opens_sentence = True
    for i in range(len(spans)):
        start, end = spans[i, 0], spans[i, 1]
        found = listed_tags[find(words[i], keys, directory)]
        if kinds[start] == UPPER and (found < 0 or not opens_sentence):
            as_written = listed_tags[find(hash_span(text, start, end), keys, directory)]
            found = as_written if as_written >= 0 else found
        listed[i] = found >= 0
        context[0, i + _MARGIN] = found if found >= 0 else _guess(kinds[start], lower[start:end])
        context[1, i + _MARGIN] = np.int64(words[i])
        opens_sentence = found == STOP or (opens_sentence and kinds[start] == MARK)

    for at in range(_MARGIN, len(spans) + _MARGIN):
        old = context[0, at]
        for rule in range(rule_starts[old], rule_starts[old + 1]):
            held = 0
            for c in (2, 6):
                for offset in range(rules[rule, c + 1], rules[rule, c + 2] + 1):
                    if context[rules[rule, c], at + offset] == rules[rule, c + 3]:
                        held += 1
                        break
                if not held:
                    break
            if held == 2:
                context[0, at] = rules[rule, 1]
                break
    return words, context[0, _MARGIN:-_MARGIN], listed


@compiled
def _guess(first_kind: int, word: np.ndarray) -> int:
    if first_kind == MARK:
        return SYM
    if first_kind == DIGIT:
        return CD
    if first_kind == UPPER:
        return NNP
    if len(word) < 4:
        return NN
    if word[-2] == _N and word[-1] == _G:
        return VBG
    if word[-2] == _E and word[-1] == _D:
        return VBN
    if word[-2] == _L and word[-1] == _Y:
        return RB
    return NNS if word[-1] == _S else NN
