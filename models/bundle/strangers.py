"""Accuracy on corpora that were held out whole, as cards and evaluations give it."""

from collections import Counter
from collections.abc import Mapping
from statistics import fmean

from firstlang.models.bundle.contents import Recall
from firstlang.models.sample import OTHER

FEWEST_TEXTS = 20  # under this, a language's recall is mostly noise


def recalls(by_label: Mapping[str, Recall]) -> dict[str, float]:
    return {x: r.right / r.texts for x, r in by_label.items() if r.texts >= FEWEST_TEXTS and x != OTHER}


def mean_recall(by_label: Mapping[str, Recall]) -> float | None:
    """Languages weigh alike, so that a corpus's commonest one can't carry the figure."""
    return fmean(found.values()) if (found := recalls(by_label)) else None


def pooled(by_corpus: Mapping[str, Mapping[str, Recall]]) -> dict[str, Recall]:
    right, texts = Counter[str](), Counter[str]()
    for by_label in by_corpus.values():
        right.update({label: recall.right for label, recall in by_label.items()})
        texts.update({label: recall.texts for label, recall in by_label.items()})
    return {label: Recall(right[label], texts[label]) for label in sorted(texts)}
