"""Feature spaces by name: a view, an order and a SMART weighting, as in `rchar6` or `bow1.nnc`."""

import re
from typing import NamedTuple

from firstlang.models.text.views import POS, VIEWS

# At unit length: (1 + log tf) x idf, raw counts, and presence x idf. Last, presence x idf over the root of the length.
WEIGHTINGS = ("ltc", "nnc", "btc", "btr")
LTC, NNC, BTC, BTR = range(len(WEIGHTINGS))

PAPER_SPACES = (
    *(f"rchar{order}" for order in (3, 4, 5, 6)),
    *(f"char{order}" for order in (3, 4, 5, 6)),
    *(f"bow{order}" for order in (1, 2, 3, 4)),
    *(f"pos{order}" for order in (1, 2, 3)),
)
WORD_COUNTS = "bow1.nnc"

_NAME = re.compile(rf"({'|'.join(VIEWS)})([1-9]|1[0-2])(?:\.({'|'.join(WEIGHTINGS)}))?")


class Space(NamedTuple):
    view: int
    order: int
    weighting: int


def parse_space(name: str) -> Space:
    match = _NAME.fullmatch(name)
    if not match:
        raise ValueError(
            f'"{name}" is no feature space; write a view ({", ".join(VIEWS)}) and an order from 1 to 12, '
            f"then optionally .{', .'.join(WEIGHTINGS)}"
        )
    view = VIEWS.index(match[1])
    return Space(view, int(match[2]), WEIGHTINGS.index(match[3] or ("nnc" if view == POS else "ltc")))
