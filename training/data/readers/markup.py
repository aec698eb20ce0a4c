"""An XML document's text as its writer wrote it: no header, and none of an editor's corrections or notes."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from firstlang.models.documents.limits import FIELD
from firstlang.models.documents.package import local
from firstlang.models.errors import InputError

_METADATA = {"teiheader", "header", "meta", "metadata", "script", "style"}
_EDITORIAL = {"reg", "corr", "correct", "correction", "expan", "ex", "supplied", "note", "fw", "figdesc", "desc"}
_CORRECTIONS = {("ns", "c"), ("change", "tag")}  # (parent, child) in FCE and in EFCAMDAT
_PARAGRAPHS = {"p", "head", "ab", "l", "u", "item", "li", "salute", "signed", "dateline"}
_OTHERS_HAND = re.compile("teach|tutor|edit|exam|correct|annot", re.IGNORECASE)
_DEEPEST = 200


def parse(text: str) -> Element:
    """With plain, lower-case names."""
    try:
        root = ElementTree.fromstring(text.lstrip())
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(FIELD, f"is not well-formed XML ({error}); mend or remove it") from error
    for element in root.iter():
        element.tag = local(element.tag).lower()
    return root


def as_written(root: Element) -> str:
    """A line for each paragraph, or for each element of a format that we don't know."""
    is_tei = root.tag.startswith("tei")
    bodies = list(root.iter("body")) if is_tei or root.tag == "html" else []
    lines = "\n".join("".join(_pieces(body, False, 0)) for body in bodies or [root])
    return re.sub(" {2,}", " ", lines).strip() if bodies else lines.strip()


def writer(root: Element) -> str | None:
    return root.findtext("teiheader//titlestmt/author", "").strip().casefold() or None


def _pieces(element: Element, inline: bool, depth: int) -> Iterator[str]:
    if depth > _DEEPEST:
        raise InputError(FIELD, "is nested too deeply to be an essay; mend or remove it")
    children = [child for child in element if _is_writers(element, child, inline)]
    has_text = any(text and text.strip() for text in (element.text, *(child.tail for child in element)))
    if inline or has_text or element.tag in _PARAGRAPHS:
        text = "".join(_running_text(element, children, depth))
        yield text if inline else text.strip()
    else:
        blocks = ("".join(_pieces(child, False, depth + 1)) for child in children)
        yield "\n".join(filter(None, blocks))


def _running_text(element: Element, children: list[Element], depth: int) -> Iterator[str]:
    def spaced(text: str | None) -> str:
        """Within a paragraph or a `<choice>`, line breaks and blanks only lay out the markup."""
        if element.tag == "choice":
            return (text or "").strip()
        return re.sub(r"\s*\n\s*", " ", text or "") if element.tag in _PARAGRAPHS or len(element) else text or ""

    kept, previous = set(children), None
    yield spaced(element.text)
    for child in element:
        if child in kept:
            touches = previous is not None and not previous.tail and child.tag in ("w", "s")  # words, sentences
            yield "\n" if child.tag in _PARAGRAPHS else " " if touches or child.tag in ("lb", "br") else ""
            yield from _pieces(child, True, depth + 1)
        yield spaced(child.tail)
        previous = child


def _is_writers(parent: Element, child: Element, inline: bool) -> bool:
    if child.tag in ("add", "ins", "del"):  # writers mend their own texts too
        by_another = "resp" in child.attrib or bool(_OTHERS_HAND.search(child.get("hand", "")))
        return by_another == (child.tag == "del")
    is_metadata = child.tag in _METADATA and not inline
    return not (is_metadata or child.tag in _EDITORIAL or (parent.tag, child.tag) in _CORRECTIONS)
