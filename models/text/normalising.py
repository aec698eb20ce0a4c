"""Removes the marks that tell of the editor and not the writer."""

import re
import unicodedata

_REPLACEMENTS = {
    **dict.fromkeys("‘’‚‛ʼ", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("‐‑–—", "-"),
    **dict.fromkeys("\u00a0\u2009\u202f", " "),
    **dict.fromkeys("\v\f\x85\u2028\u2029", "\n"),
    **dict.fromkeys("\ufeff\u200b\u200e\u200f\u2060\u00ad", ""),
    "…": "...",
}
_MARKS = re.compile(f"[{''.join(_REPLACEMENTS)}\ud800-\udfff]")


def normalise(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    if not text.isascii():
        # Half of a surrogate pair, left by cutting an emoji in two, can't be encoded.
        text = unicodedata.normalize("NFC", _MARKS.sub(lambda mark: _REPLACEMENTS.get(mark[0], "\ufffd"), text))
    return text.strip()
