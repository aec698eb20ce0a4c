"""A stretch of a text, with the words around it."""

import re
from dataclasses import dataclass

CONTEXT = 45  # characters on each side, at most


@dataclass(frozen=True)
class Quote:
    before: str
    match: str
    after: str

    def __str__(self) -> str:
        return f"{self.before}[{self.match}]{self.after}"


def quote(text: str, start: int, end: int) -> Quote:
    """On one line, and cut between words."""
    before, after = text[max(start - CONTEXT, 0) : start], text[end : end + CONTEXT]
    if start > CONTEXT:
        before = "…" + re.sub(r"^\S*\s+", "", before)
    if end + CONTEXT < len(text):
        after = re.sub(r"\s+\S*$", "", after) + "…"
    return Quote(*(re.sub(r"\s+", " ", part) for part in (before, text[start:end], after)))
