"""Why an answer was given: delete a passage, score again, and see how far the answer moves."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from firstlang.models.prediction import Passage

PASSAGE_WORDS = 5
SHOWN = 5  # for the answer, and as many against
_WORD = re.compile(r"\S+")


@dataclass(frozen=True)
class Budget:
    """Past either cap, passages grow longer instead of more numerous."""

    passages: int
    characters: int  # scored in all


LINEAR = Budget(passages=100, characters=2_000_000)
NEURAL = Budget(passages=16, characters=40_000)


def explain(
    input: str, text: str, read: int, probability: float, rescore: Callable[[str], float], budget: Budget
) -> list[Passage]:
    """`read` is how many of the text's characters the model reads; `rescore` gives the label's probability."""
    most = max(min(budget.passages, budget.characters // min(len(text), read)), 2)
    effects = {span: probability - rescore(delete(text, *span)) for span in _passages(text[:read], most)}
    ranked = sorted(effects, key=lambda span: -effects[span])
    shown = [s for s in ranked[:SHOWN] if effects[s] > 0] + [s for s in ranked[-SHOWN:] if effects[s] < 0]
    return [Passage(input, start, end, text[start:end], effects[start, end]) for start, end in shown]


def delete(text: str, start: int, end: int) -> str:
    """Without leaving a double space, which would be evidence of its own."""
    return text[:start] + text[end:].lstrip(" ")


def _passages(text: str, most: int) -> list[tuple[int, int]]:
    words = [word.span() for word in _WORD.finditer(text)]
    count = min(most, -(-len(words) // PASSAGE_WORDS))
    if count < 2:
        return []
    edges = [len(words) * i // count for i in range(count + 1)]
    return [(words[first][0], words[last - 1][1]) for first, last in pairwise(edges)]
