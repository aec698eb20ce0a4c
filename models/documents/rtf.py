"""An RTF document's body, by striprtf, after dropping what it would mistake for the writer's words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from striprtf.striprtf import rtf_to_text

from firstlang.models.documents import limits
from firstlang.models.documents.revisions import as_written

# A control word and its number; a brace; or text: an escaped byte, an escaped sign, a run of plain characters.
_TOKEN = re.compile(r"\\([a-zA-Z]+)(-?\d+)? ?|([{}])|\\'\w\w|\\.|[^\\{}]+", re.DOTALL)
_GENERATED = {"fldinst", "listtext", "pict", "objdata", "themedata", "datastore"}  # links' addresses, bullets, data
_TEXT_WORDS = {"u", "par", "line", "tab", "emdash", "endash", "lquote", "rquote", "ldblquote", "rdblquote", "bullet"}
_SWITCHES = {"revised": "inserted", "deleted": "deleted", "v": "hidden"}
_AUTHORS = {"revauth": "inserter", "revauthdel": "deleter"}


@dataclass(frozen=True)
class _State:
    inserted: bool = False
    deleted: bool = False
    hidden: bool = False
    inserter: str = ""
    deleter: str = ""

    def stands(self, writer: str | None) -> bool:
        undone = self.inserted and self.inserter != writer
        return not (self.hidden or undone or (self.deleted and self.deleter == writer))


def read(data: bytes) -> str:
    source = data.decode("latin-1").strip("\0\r\n \xef\xbb\xbf")
    if not source.startswith("{\\rtf") or not source.endswith("}"):
        raise limits.damaged("an RTF document")

    def text_with(writer: str | None) -> str:
        text = rtf_to_text("".join(_tokens(source, writer)), errors="replace")
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # an emoji comes in two halves

    try:
        return as_written(text_with, re.findall(r"\\revauth(\d+)", source) or [""] * ("\\revised" in source))
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise limits.damaged("an RTF document") from error


def _tokens(source: str, writer: str | None) -> Iterator[str]:
    states, generated_at, at = [_State()], 0, 0  # a state for each open group; the depth of one that is dropped
    while token := _TOKEN.match(source, at):
        (word, number, brace), at = token.groups(), token.end()
        if brace == "{":
            states.append(states[-1])
        elif brace == "}" and len(states) > 1:
            generated_at = 0 if generated_at == len(states) else generated_at
            states.pop()
        elif word == "bin":
            at += abs(int(number or 0))
        elif word in _GENERATED:
            generated_at = generated_at or len(states)
        elif word == "plain":
            states[-1] = _State()
        elif word in _SWITCHES:
            states[-1] = replace(states[-1], **{_SWITCHES[word]: number != "0"})  # type: ignore[arg-type]
        elif word in _AUTHORS:
            states[-1] = replace(states[-1], **{_AUTHORS[word]: number or ""})  # type: ignore[arg-type]
        is_text = not word or word in _TEXT_WORDS
        if brace or (not generated_at and (not is_text or states[-1].stands(writer))):
            yield (
                "\\par " if word in ("cell", "nestcell") else f"\\{word}{number or ''} " if word else _escaped(token[0])
            )


def _escaped(text: str) -> str:
    """A raw byte is in the document's code page, which striprtf applies only to escaped ones."""
    return re.sub("[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):02x}", text)
