"""Each label's patterns, the best evidence first, with overlapping ones merged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from firstlang.training.patterns.evidence import Contrast, Rates
from firstlang.training.patterns.tokens import Pattern, Tokens
from firstlang.training.quoting import Quote

FEWEST_AUTHORS = 4  # a rarer pattern proves nothing, and may identify its writer
SHORTLIST = 100
LISTED = 2.8  # the z of a pattern that is worth a look: p = 0.005
FIRM, LIKELY = 0.05, 0.5  # Benjamini and Hochberg's q: the share of such patterns that are chance
LEADS = 3  # a label with fewer patterns gets weak ones too
STILL_THERE = 1.64  # the z that must be left without the prompt, level or other language that helps a pattern most
NEW = 2.5  # the z that must be left without the uses that stronger patterns cover


@dataclass(frozen=True)
class Mark:
    pattern: str
    kind: str
    rates: Rates
    uses: int
    authors: int  # of the label, who use it
    z: float
    q: float
    examples: list[Quote]

    @property
    def evidence(self) -> str:
        return "firm" if self.q <= FIRM else "likely" if self.q <= LIKELY else "weak"


class Groups(NamedTuple):
    """For each text, as numbers."""

    label: np.ndarray
    author: np.ndarray
    controls: Sequence[np.ndarray]


class Family(NamedTuple):
    """The patterns of one layer and length. Each family has its own q, or the many long would drown the few short."""

    layer: int
    length: int
    counts: sparse.csc_matrix  # (texts, patterns)
    starts: np.ndarray  # of one use of each


class Ranking:
    def __init__(self, tokens: Tokens, groups: Groups) -> None:
        self._tokens, self._groups = tokens, groups
        keys = np.array([np.zeros_like(groups.label), *groups.controls])
        self._stratum = np.unique(keys, axis=1, return_inverse=True)[1].ravel()
        self._families = list(_families(tokens, groups.author))

    def contrast(self, label: int) -> Contrast:
        return Contrast(self._groups.label == label, self._tokens.words, self._groups.author, self._stratum)

    def marks(self, label: int, most: int, examples: int) -> list[Mark]:
        contrast, tokens, marks = self.contrast(label), self._tokens, list[Mark]()
        covered = np.zeros(len(tokens.text_of))  # the log ratio of the strongest pattern that is listed there
        for family, column, z, q in self._discoveries(contrast):
            if len(marks) >= (most if q <= LIKELY else min(most, LEADS)):
                break
            pattern = tokens.pattern_at(family.layer, family.starts[column], family.length)
            starts = tokens.find(pattern)
            if z > 0:  # what a label's writers lack has no usual words
                pattern = self._completed(pattern, starts, contrast)
                starts = tokens.find(pattern)
            counts, places = self._per_text(starts), starts[:, None] + np.arange(len(pattern))
            rates, sign = contrast.rates(counts), np.sign(z)
            # Inside a listed pattern, only a surely higher ratio is news: "am agree" is after "agree".
            at_least = min(sign * np.log([rates.low, rates.high]))
            is_new = (sign * covered[places]).max(axis=1) < at_least
            if sign * contrast.z(self._per_text(starts[is_new])) >= NEW and self._holds_widely(
                contrast, label, counts, sign
            ):
                covered[places] = sign * np.maximum(sign * covered[places], abs(np.log(rates.ratio)))
                own = starts[self._groups.label[tokens.text_of[starts]] == label]
                authors = len(np.unique(self._groups.author[tokens.text_of[own]]))
                shown = self._examples(own if z > 0 else np.setdiff1d(starts, own), len(pattern), examples)
                kind = tokens.kind(pattern, starts)
                marks.append(Mark(tokens.spelt(pattern), kind, rates, len(own), authors, z, q, shown))
        return marks

    def _discoveries(self, contrast: Contrast) -> list[tuple[Family, int, float, float]]:
        """Columns with their z and q, the best first. Those off the shortlist count as tests that failed."""
        found = []
        for family in self._families:
            rough = np.abs(contrast.rough_z(family.counts))
            shortlist = np.argsort(-rough, kind="stable")[: min(SHORTLIST, (rough > STILL_THERE).sum())]
            z = np.array([contrast.z(column) for column in family.counts[:, shortlist].T.toarray()])
            p = np.ones(len(rough))
            p[shortlist] = 2 * ndtr(-np.abs(z))
            q = false_discovery_control(p)[shortlist]
            listed = np.flatnonzero(np.abs(z) >= LISTED)
            found += [(family, int(shortlist[i]), float(z[i]), float(q[i])) for i in listed]
        return sorted(found, key=lambda discovery: (discovery[3], -abs(discovery[2])))

    def _completed(self, pattern: Pattern, starts: np.ndarray, contrast: Contrast) -> Pattern:
        own = starts[contrast.weights[self._tokens.text_of[starts]] > 0]
        return self._tokens.completed(pattern, own)

    def _holds_widely(self, contrast: Contrast, label: int, counts: np.ndarray, sign: float) -> bool:
        compared, support = contrast.weights != 0, sign * contrast.weights * contrast.residuals(counts)
        others = compared & (self._groups.label != label)
        for values, among in (
            *((control, compared) for control in self._groups.controls),
            (self._groups.label, others),
        ):
            present, places = np.unique(values[among], return_inverse=True)
            best = present[np.bincount(places, support[among]).argmax()]
            if len(present) > 1 and sign * contrast.without(values == best).z(counts) < STILL_THERE:
                return False
        return True

    def _per_text(self, starts: np.ndarray) -> np.ndarray:
        return np.bincount(self._tokens.text_of[starts], minlength=len(self._tokens.texts))

    def _examples(self, starts: np.ndarray, length: int, wanted: int) -> list[Quote]:
        """By different authors, and drawn at random so that they don't flatter the pattern."""
        starts = np.random.default_rng(0).permutation(starts)
        firsts = np.unique(self._groups.author[self._tokens.text_of[starts]], return_index=True)[1]
        return [self._tokens.quote(start, length) for start in starts[np.sort(firsts)[:wanted]]]


def _families(tokens: Tokens, author: np.ndarray) -> Iterator[Family]:
    for layer, length, starts, numbers in tokens.ngrams():
        texts, shape = tokens.text_of[starts], (len(tokens.texts), numbers.max(initial=0) + 1)
        common = sparse.csc_matrix((np.ones(len(starts)), (author[texts], numbers)), shape).getnnz(0) >= FEWEST_AUTHORS
        counts = sparse.csc_matrix((np.ones(len(starts), np.float32), (texts, numbers)), shape)
        somewhere = np.zeros(shape[1], int)
        somewhere[numbers] = starts
        if common.any():
            yield Family(layer, length, counts[:, common], somewhere[common])
