"""What is taken from a language model's reply: known labels with finite numbers, and quotes that the text has."""

import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from firstlang.models.codes import codes_of
from firstlang.models.prediction import Passage
from firstlang.models.sample import label_key

LEAST_LEFT_OVER = 0.001  # so that no label is ever impossible
MOST_QUOTES = 10
LONGEST_REASON = 200
_OBJECT_START = re.compile(r'\{\s*"')
_ALIKE = {"'": "['‘’]", "’": "['‘’]", '"': '["“”]', "“": '["“”]', "”": '["“”]'}


@dataclass(frozen=True)
class Reply:
    probabilities: np.ndarray  # (labels,), all above 0, with the sum 1
    quotes: list[tuple[str, str]]  # each with its reason

    def passages(self, input: str, text: str) -> list[Passage]:
        """Models tidy spacing, case and quotation marks, so those may differ. Overlapping quotes are dropped."""
        found: list[Passage] = []
        for quote, reason in self.quotes:
            words = ("".join(_ALIKE.get(mark, re.escape(mark)) for mark in word) for word in quote.split())
            loose = r"\s+".join(words)
            match = re.search(rf"(?<!\w){loose}(?!\w)", text, re.IGNORECASE) or re.search(re.escape(quote), text)
            if match and all(match.end() <= other.start or other.end <= match.start() for other in found):
                found.append(Passage(input, match.start(), match.end(), match[0], None, reason))
        return found


def parse_reply(content: str, labels: Sequence[str]) -> Reply | None:
    """None if it gives no known label a probability."""
    answer = _last_answer(content)
    stated = _stated(answer.get("languages"), labels)
    if not sum(stated.values()) > 0:
        return None
    probabilities = np.array([stated.get(place, 0.0) for place in range(len(labels))])
    if probabilities.sum() > 1:  # percentages, or numbers that don't add up
        probabilities /= 100 if probabilities.max() > 1 and probabilities.sum() <= 100 else probabilities.sum()
    others = probabilities == 0
    probabilities[others] = max(1 - probabilities.sum(), LEAST_LEFT_OVER) / max(others.sum(), 1)
    quotes = [
        (
            quote.strip(),
            " ".join(reason.split())[:LONGEST_REASON] if isinstance(reason := item.get("reason"), str) else "",
        )
        for item in _objects(answer.get("evidence"))
        if isinstance(quote := item.get("quote"), str) and 0 < len(quote.strip()) <= 1000
    ]
    return Reply(probabilities / probabilities.sum(), quotes[:MOST_QUOTES])


def _last_answer(content: str) -> dict[str, Any]:
    """Thinking, a draft or a code fence may come before it."""
    content = content.rpartition("</think>")[2].partition("<think>")[0]
    decoder = json.JSONDecoder(strict=False)
    for start in islice(reversed([match.start() for match in _OBJECT_START.finditer(content)]), 1000):
        with suppress(ValueError, RecursionError):
            if "languages" in (value := decoder.raw_decode(content, start)[0]):
                return value
    return {}


def _stated(languages: Any, labels: Sequence[str]) -> dict[int, float]:
    """By the label's place. `Mandarin` counts for `Chinese`, and `Chinese` for `CHI`."""
    codes = codes_of(labels)
    by_code = {codes[label]: place for place, label in enumerate(labels) if label in codes}
    by_name = {label_key(label): place for place, label in enumerate(labels)}
    pairs = (
        languages.items()
        if isinstance(languages, dict)
        else ((x.get("name"), x.get("probability")) for x in _objects(languages))
    )
    stated: dict[int, float] = {}
    for name, value in pairs:
        if isinstance(name, str) and (number := _number(value)) is not None:
            place = by_name.get(label_key(name), by_code.get(codes_of([name[:40]]).get(name, "")))
            if place is not None:
                stated.setdefault(place, number)
    return stated


def _number(value: Any) -> float | None:
    with suppress(ValueError, TypeError, OverflowError):
        number = (
            float(value.strip()[:-1]) / 100 if isinstance(value, str) and value.strip().endswith("%") else float(value)
        )
        if math.isfinite(number) and 0 <= number <= 1e6 and not isinstance(value, bool):
            return number
    return None


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
