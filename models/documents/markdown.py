"""A Markdown document's text, without its markup."""

import re

from markdown_it import MarkdownIt

from firstlang.models.documents.plain import decode_text

_FRONT_MATTER = re.compile(r"\A---[ \t]*\r?\n[\w-]+:.*?\n(?:---|\.\.\.)[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_ASIDES = re.compile(r"<!--.*?-->|^\[\^[^\]\s]+\]:[^\n]*|\[\^[^\]\s]+\]", re.DOTALL | re.MULTILINE)  # comments, notes
_BREAKS = {"softbreak": " ", "hardbreak": "\n"}


def read(data: bytes) -> str:
    source = _ASIDES.sub("", _FRONT_MATTER.sub("", decode_text(data)))
    # In an essay an indented paragraph is prose, and so is the text inside a block of HTML.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable(["code", "html_block"])
    return "\n".join(
        "".join(
            piece.content if piece.type in ("text", "code_inline") else _BREAKS.get(piece.type, "")
            for piece in block.children or ()
        )
        for block in parser.parse(source)
    )
