"""Supervised fastText, with its settings tuned on a fifth of the training texts."""

import re
import tempfile
from collections.abc import Sequence
from itertools import product
from typing import Any

import fasttext

GRID = [
    {"minn": minn, "maxn": maxn, "wordNgrams": words, "epoch": epochs}
    for (minn, maxn), words, epochs in product([(2, 4), (3, 6), (5, 5)], [1, 2], [50, 200])
]
_PUNCTUATION = re.compile(r"([^\w\s'])")


def _line(text: str) -> str:
    return _PUNCTUATION.sub(r" \1 ", text).replace("\n", " ") + "\n"


class FastText:
    def __init__(self, texts: Sequence[str], labels: Sequence[str], settings: dict[str, Any]) -> None:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            file.writelines(f"__label__{label} {_line(text)}" for text, label in zip(texts, labels, strict=True))
            file.flush()
            self.model = fasttext.train_supervised(
                file.name, lr=1.0, dim=32, bucket=500_000, thread=2, verbose=0, **settings
            )

    def predict(self, text: str) -> dict[str, Any]:
        # Its Python wrapper's predict fails under NumPy 2; this is the call that it wraps.
        ranked = self.model.f.predict(_line(text), -1, 0.0, "strict")
        return {"label": ranked[0][1].removeprefix("__label__")}


def tune(texts: Sequence[str], labels: Sequence[str]) -> dict[str, Any]:
    train = [i for i in range(len(texts)) if i % 5]

    def accuracy(settings: dict[str, Any]) -> int:
        model = FastText([texts[i] for i in train], [labels[i] for i in train], settings)
        return sum(model.predict(text)["label"] == label for text, label in zip(texts[::5], labels[::5], strict=True))

    return max(GRID, key=accuracy)
