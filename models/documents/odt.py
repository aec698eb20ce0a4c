"""An OpenDocument text's body. Its headers and footers lie in another part, which is never opened."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from firstlang.models.documents import limits, package
from firstlang.models.documents.revisions import as_written

_PARAGRAPHS = ("p", "h")
_MARKS = {"s": " ", "tab": " ", "line-break": "\n"}
_NOT_PROSE = {
    *("tracked-changes", "change-info", "annotation", "note", "table-of-content", "number", "ruby-text"),
    *("frame", "custom-shape", "g", "forms"),  # pictures, text boxes and controls
}


def read(data: bytes) -> str:
    with package.opened(data, "an OpenDocument text") as archive:
        if package.part(archive, "META-INF/manifest.xml").find(".//encryption-data") is not None:
            raise limits.encrypted()
        (body,) = package.part(archive, "content.xml").findall("body/text")
    changes = {region.get("id"): region[0] for region in body.iter("changed-region") if len(region)}
    authors = (_author(change) for change in changes.values() if change.tag == "insertion")
    return as_written(lambda writer: "".join(_Reading(changes, writer).pieces(body)), authors)


def _author(change: Element) -> str:
    return change.findtext("change-info/creator", "")


class _Reading:
    """Inserted text lies between two marks. Deleted text lies apart, and a mark shows where it was."""

    def __init__(self, changes: dict[str | None, Element], writer: str | None) -> None:
        self._undone = {id: change for id, change in changes.items() if _author(change) != writer}
        self._inserted: set[str | None] = set()  # the insertions that we are inside

    def pieces(self, element: Element, in_paragraph: bool = False) -> Iterator[str]:
        yield self._text(element.text, in_paragraph)
        for child in element:
            if child.tag in ("change", "change-start", "change-end"):
                yield self._change(child.tag, child.get("change-id"))
            elif child.tag in _MARKS:
                yield "" if self._inserted else _MARKS[child.tag]
            elif child.tag not in _NOT_PROSE:
                yield from self.pieces(child, in_paragraph or child.tag in _PARAGRAPHS)
                yield "\n" if child.tag in _PARAGRAPHS and not self._inserted else ""
            yield self._text(child.tail, in_paragraph)

    def _text(self, text: str | None, in_paragraph: bool) -> str:
        return text.replace("\n", " ") if text and in_paragraph and not self._inserted else ""

    def _change(self, mark: str, id: str | None) -> str:
        change = self._undone.pop(id, None)  # once, so that many marks can't multiply one text
        if mark == "change-end":
            self._inserted.discard(id)
        elif change is not None and change.tag == "insertion":
            self._inserted.add(id)
        elif change is not None and change.tag == "deletion":
            return "".join(_Reading({}, None).pieces(change)).removesuffix("\n")
        return ""
