"""The paper's preparation: emoji out, runs of punctuation to one mark, sentences, lemmas."""

import re
import unicodedata
from dataclasses import dataclass

from firstlang.models.members.gated.settings import GatedSettings

_TOKEN = re.compile(r"\w+(?:'\w+)*|(?:[^\w\s])+|\n")
_SENTENCE_ENDS = {".", "!", "?", "\n"}


@dataclass(frozen=True)
class Prepared:
    sentences: list[list[str]]
    cut: bool

    @property
    def tokens(self) -> list[str]:
        return [token for sentence in self.sentences for token in sentence]


def prepare(text: str, settings: GatedSettings) -> Prepared:
    sentences = _sentences(text)
    if settings.window:
        tokens = [token for sentence in sentences for token in sentence]
        kept = [tokens[: settings.max_tokens]] if tokens else []
    else:
        kept = [sentence[: settings.max_words] for sentence in sentences[: settings.max_sentences]]
    if settings.lemmatise:
        import simplemma

        kept = [[simplemma.lemmatize(token.lower(), lang="en").lower() for token in s] for s in kept]
    return Prepared(kept, cut=sum(map(len, kept)) < sum(map(len, sentences)))


def _sentences(text: str) -> list[list[str]]:
    sentences: list[list[str]] = [[]]
    for token in _TOKEN.findall(text):
        if token[0].isalnum() or token[0] == "_":
            sentences[-1].append(token)
            continue
        marks = [mark for mark in token if unicodedata.category(mark).startswith("P")]
        sentences[-1] += marks[:1]
        if _SENTENCE_ENDS.intersection(token):
            sentences.append([])
    return [sentence for sentence in sentences if sentence]


def windows(tokens: list[str], size: int) -> list[list[str]]:
    """Half-overlapping windows that cover every token."""
    last = max(len(tokens) - size, 0)
    return [tokens[start : start + size] for start in [*range(0, last, max(size // 2, 1)), last]]
