"""Undoes what printing did to an essay: finds its paragraphs, and drops running headers and page numbers."""

import re
from collections import Counter
from itertools import groupby, pairwise
from typing import NamedTuple

MARGIN = 54  # points; word processors print headers and footers nearer than this to the page's edge
EDGE_LINES = 2  # at each end of a page, which may be a header or a footer
_PAGE_NUMBER = re.compile(r"\W*(?:page|p\.)?\s*\d{1,3}(?:\s*(?:/|of)\s*\d{1,3})?\W*", re.IGNORECASE)
_BULLET = re.compile("^[•◦▪‣●○■\uf000-\uf0ff] *")


class Line(NamedTuple):
    """Lengths are in points."""

    text: str
    page: int
    left: float
    right: float
    above: float  # the room up to the page's top
    below: float
    height: float
    first_word: float  # its width


def paragraphs(lines: list[Line]) -> list[str]:
    """Each with its line breaks."""
    steps = [round(b.above - a.above, 1) for a, b in pairwise(lines) if a.page == b.page and b.above > a.above + 1]
    pitch = sorted(steps)[len(steps) // 4] if steps else 0.0  # from one line of a paragraph to the next
    if not (lines := _body(lines, pitch)):
        return []
    right = max(line.right for line in lines)
    found = [[lines[0].text]]
    for line, following in pairwise(lines):
        if _ends_paragraph(line, following, pitch, right):
            found.append([])
        found[-1].append(following.text)
    return [_BULLET.sub("", "\n".join(paragraph)) for paragraph in found]


def _body(lines: list[Line], pitch: float) -> list[Line]:
    pages = [sorted(page, key=lambda line: line.above) for _, page in groupby(lines, lambda line: line.page)]

    def look(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.above)

    looks = Counter(look(line) for page in pages for line in {*page[:EDGE_LINES], *page[-EDGE_LINES:]})
    furniture = set()
    for page in pages:
        for inwards in (page, page[::-1]):
            for at, (line, inner) in enumerate(pairwise(inwards[: EDGE_LINES + 1])):
                stands_apart = abs(inner.above - line.above) > 1.3 * pitch
                is_running = looks[look(line)] > max(1, (len(pages) - 1) // 2)
                is_at_foot = line.below < 2 * MARGIN and line.above - inner.above > 5 * pitch
                in_margin = (min(line.above, line.below) < MARGIN or is_at_foot) and len(line.text) < 80
                if (stands_apart and (is_running or in_margin)) or (not at and _PAGE_NUMBER.fullmatch(line.text)):
                    furniture.update(inwards[: at + 1])
            furniture.update(line for line in inwards[:1] if looks[look(line)] == len(pages) > 1)
    return [line for line in lines if line not in furniture]


def _ends_paragraph(line: Line, following: Line, pitch: float, right: float) -> bool:
    if _BULLET.match(following.text):
        return True
    if line.page == following.page and following.above - line.above > 1.2 * pitch:
        return True
    # A word processor fills each line, so room for the next word shows that the writer pressed Enter.
    if right - line.right > following.first_word + line.height / 2:
        return True
    is_indented = following.left - line.left > line.height
    return is_indented and line.text[-1] in ".!?\"”’'" and not _BULLET.match(line.text)
