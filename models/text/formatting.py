"""Formatting is not language: markup, spacing, capitals throughout and pasted repeats tell nothing of the writer."""

import html
import re

import numpy as np

from firstlang.models.text.compiling import compiled
from firstlang.models.text.hashing import lengthen
from firstlang.models.text.normalising import normalise
from firstlang.models.text.views import RCHAR, TOKEN, Text

RUN = 4  # tokens in a row that count as a repeat
REPEATED_SHARE = 0.4
CAPITAL_SHARE = 0.7
LETTERS_TO_JUDGE = 60

_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|mark|q|s|small|span|strike|strong|sub|sup|u|wbr"
_BLOCK = (
    "article|blockquote|body|br|center|d[dlt]|div|h[1-6r]|html|img|li|link|main|meta|[ou]l|o:p|p|pre|section|t[dhr]"
)
_ATTRIBUTES = r"(?:\s[^<>=]*=[^<>]*|\s*/?)>"  # so that "a <b and c> d" stays
_HIDDEN = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<!doctype[^<>]*>|<(head|script|style)\b(?:(?!<\1\b).)*?</\1>", re.I | re.S
)
_TAG = re.compile(rf"</?(?:({_INLINE})|{_BLOCK}|table|tbody|thead){_ATTRIBUTES}", re.I)
_WRAPPED_HYPHEN = re.compile(r"-\n(?<=\w-\n)(?=\w)")
_PIECE = re.compile(r"\s*(\w+|\S)")
_OPENING = re.compile(r"(?:^|[.!?]\s)\W{0,3}\w|\bi\b")


def unformatted(text: str) -> str:
    """Normalised, without HTML, and with one space for any white space."""
    if "<" in text:
        text = _TAG.sub(lambda tag: "" if tag[1] else " ", _HIDDEN.sub(" ", text))
    return " ".join(_WRAPPED_HYPHEN.sub("-", normalise(html.unescape(text))).split())


def has_one_case(text: Text) -> bool:
    capitals, small = _count_cases(text.view(RCHAR))
    return capitals + small >= LETTERS_TO_JUDGE and (not capitals or capitals > CAPITAL_SHARE * (capitals + small))


def in_sentence_case(string: str) -> str:
    return _OPENING.sub(lambda opening: opening[0].upper(), string.lower())


def is_repetitive(text: Text) -> bool:
    tokens = text.view(TOKEN)
    return len(tokens) >= 2 * RUN and _count_repeats(tokens) > REPEATED_SHARE * len(tokens)


def without_repeats(string: str) -> str:
    """Drops each run that came before, so that many copies of a word or a sentence leave exactly one."""
    pieces = list(_PIECE.finditer(string))
    tokens, seen, dropped = [piece[1].lower() for piece in pieces], set(), set[int]()
    for start in range(len(tokens) - RUN + 1):
        if (run := tuple(tokens[start : start + RUN])) in seen:
            dropped.update(range(start, start + RUN))
        seen.add(run)
    return "".join(piece[0] for at, piece in enumerate(pieces) if at not in dropped)


@compiled
def _count_cases(points: np.ndarray) -> tuple[int, int]:
    capitals = small = 0
    for point in points:
        capitals += (point >= 65) & (point <= 90)
        small += (point >= 97) & (point <= 122)
    return capitals, small


@compiled
def _count_repeats(tokens: np.ndarray) -> int:
    """Of runs. A slot that is overwritten forgets one, which is rare in a table of this size."""
    runs = np.empty(len(tokens), np.uint64)
    slots, repeats = np.zeros(4 * len(tokens), np.uint64), 0
    for run in runs[: lengthen(runs, tokens, 0, RUN)]:
        slot = ((run >> np.uint64(32)) * np.uint64(len(slots))) >> np.uint64(32)
        repeats += slots[slot] == run
        slots[slot] = run
    return repeats
