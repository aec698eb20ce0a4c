"""A PDF's paragraphs, from the printed lines that PDFium finds and where they stand."""

import ctypes
from collections.abc import Iterator

import pypdfium2
from pypdfium2 import raw

from firstlang.models.documents import limits
from firstlang.models.documents.layout import Line, paragraphs

MAX_CHARACTERS = 2_000_000


def read(data: bytes) -> list[str]:
    try:
        document = pypdfium2.PdfDocument(data)
        if len(document) > limits.MAX_PAGES:
            raise limits.past_limit(limits.MAX_PAGES, "pages")
        lines, characters = [], 0
        for number, page in enumerate(document):
            text = page.get_textpage()
            if (characters := characters + text.count_chars()) > MAX_CHARACTERS:
                raise limits.past_limit(MAX_CHARACTERS, "characters")
            lines += [_line(number, page, text, places) for places in _printed_lines(text)]
            page.close()
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise (limits.encrypted() if locked else limits.damaged("a PDF")) from error
    return paragraphs(lines)


def _printed_lines(text: pypdfium2.PdfTextPage) -> Iterator[list[int]]:
    """The places of each line's characters, from its first that shows to its last."""
    places: list[int] = []
    for place in range(text.count_chars() + 1):
        character = _character(text, place) if place < text.count_chars() else "\n"
        if places or not character.isspace():
            places.append(place)
        # PDFium puts no line break after a hyphen that ends a line.
        if places and (character == "\n" or raw.FPDFText_IsHyphen(text, place) == 1):
            while _character(text, places[-1]).isspace() or places[-1] == text.count_chars():
                places.pop()
            if not _is_artifact(text, places[0]):
                yield places
            places = []


def _character(text: pypdfium2.PdfTextPage, place: int) -> str:
    code = raw.FPDFText_GetUnicode(text, place)
    return "-" if raw.FPDFText_IsHyphen(text, place) == 1 else chr(code) if 8 < code < 0x110000 else " "


def _is_artifact(text: pypdfium2.PdfTextPage, place: int) -> bool:
    """A tagged PDF marks its headers, footers and watermarks so."""
    drawn, name = raw.FPDFText_GetTextObject(text, place), (ctypes.c_ushort * 16)()
    for index in range(raw.FPDFPageObj_CountMarks(drawn)):
        mark = raw.FPDFPageObj_GetMark(drawn, index)
        raw.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), ctypes.c_ulong())
        if bytes(name).decode("utf-16-le", "replace").startswith("Artifact\0"):
            return True
    return False


def _line(number: int, page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage, places: list[int]) -> Line:
    words = "".join(_character(text, place) for place in places)
    first_word = len(words.split()[0])
    left, bottom, _, top = text.get_charbox(places[0], loose=True)
    word_end, right = (text.get_charbox(places[at], loose=True)[2] for at in (first_word - 1, -1))
    _, page_bottom, _, page_top = page.get_bbox()
    return Line(
        text=words.encode("utf-16", "surrogatepass").decode("utf-16", "replace"),
        page=number,
        left=left,
        right=right,
        above=page_top - top,
        below=bottom - page_bottom,
        height=top - bottom,
        first_word=word_end - left,
    )
