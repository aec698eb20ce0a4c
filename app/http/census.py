"""Counts what a JSON body holds while it arrives. Parsed, a body of tiny values takes a hundred times its size."""

import codecs
import json

_SLICE = 65_536


class Census:
    def __init__(self, start: bytes) -> None:
        """`start` is the body's first bytes, from which `json.loads` too tells its encoding."""
        self.parts = 0.0  # strings, names, objects and arrays
        self.commas = 0
        self._decoder = codecs.getincrementaldecoder(json.detect_encoding(start))("ignore")
        self._in_string = 0
        self._escape = ""

    def within(self, chunk: bytes, parts: int, commas: int) -> bool:
        """Counts the body's next bytes, and stops once there are more than so many."""
        for start in range(0, len(chunk), _SLICE):
            self._count(self._decoder.decode(chunk[start : start + _SLICE]))
            if self.parts > parts or self.commas > commas:
                return False
        return True

    def _count(self, text: str) -> None:
        text = (self._escape + text).replace("\\\\", "__")
        self._escape = "\\" if text.endswith("\\") else ""
        pieces = text.replace('\\"', "").split('"')
        outside, quotes = "".join(pieces[self._in_string :: 2]), len(pieces) - 1
        self._in_string ^= quotes % 2
        self.parts += quotes / 2 + outside.count("{") + outside.count("[")
        self.commas += outside.count(",")
