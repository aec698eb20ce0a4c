"""Tracked changes. They are a teacher's and are undone, unless the essay itself was typed with tracking on."""

from collections.abc import Callable, Iterable
from itertools import islice

MOST_AUTHORS = 4
GROWTH = 5  # whoever's changes make the text so many times longer wrote it


def as_written(text_with: Callable[[str | None], str], authors: Iterable[str]) -> str:
    """`text_with(author)` has that author's changes made and all others undone."""
    original = text_with(None)
    fullest = max(map(text_with, islice(dict.fromkeys(authors), MOST_AUTHORS)), key=len, default="")
    return fullest if len(fullest.split()) > GROWTH * len(original.split()) else original
