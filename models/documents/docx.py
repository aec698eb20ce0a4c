"""A Word document's body. Headers, footers, notes and comments lie in other parts, which are never opened.

python-docx and its like can't undo tracked changes, so the markup is read here.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from firstlang.models.documents import package
from firstlang.models.documents.revisions import as_written

_INSERTED, _DELETED = ("ins", "moveTo"), ("del", "moveFrom")
_MARKS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Properties, text boxes (where margin notes go), formulas and the readings above CJK characters.
_NOT_PROSE = {"pPr", "rPr", "sdtPr", "trPr", "drawing", "pict", "object", "AlternateContent", "oMath", "rt"}


def read(data: bytes) -> str:
    with package.opened(data, "a Word document") as archive:
        links = package.part(archive, "_rels/.rels")
        main = [link.attrib["Target"] for link in links if link.get("Type", "").endswith("/officeDocument")][:1]
        (body,) = package.part(archive, "".join(main).lstrip("/")).findall("body")
    authors = (change.get("author", "") for change in body.iter() if change.tag in _INSERTED)
    return as_written(lambda writer: "".join(_pieces(body, writer)), authors)


def _pieces(element: Element, writer: str | None) -> Iterator[str]:
    for child in element:
        if child.tag in ("t", "delText"):
            yield child.text or ""
        elif child.tag in _MARKS:
            yield _MARKS[child.tag]
        elif child.tag not in _NOT_PROSE and _stands(child, writer) and not _is_generated(child):
            yield from _pieces(child, writer)
            # The end of a paragraph is a character, and can be inserted or deleted like any other.
            if child.tag == "p" and all(_stands(change, writer) for change in child.iterfind("pPr/rPr/*")):
                yield "\n"


def _stands(element: Element, writer: str | None) -> bool:
    is_writers = element.get("author", "") == writer
    return is_writers if element.tag in _INSERTED else not (is_writers and element.tag in _DELETED)


def _is_generated(element: Element) -> bool:
    """Hidden text, a form's "Click here to type", or a table of contents."""
    if element.tag == "r":
        return any(mark.get("val") not in ("0", "false", "off") for mark in element.iterfind("rPr/vanish"))
    return element.tag == "sdt" and any(
        mark.tag == "showingPlcHdr" or mark.get("val") == "Table of Contents" for mark in element.iterfind("sdtPr//*")
    )
