"""From a corpus to what marks each of its languages."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from firstlang.models.errors import FirstlangError
from firstlang.models.sample import TEXT_INPUTS, TRACK_OF
from firstlang.training.data.account import some
from firstlang.training.data.corpus import Document, labelled_for
from firstlang.training.data.loading import CorpusOptions, load_texts
from firstlang.training.data.readers.table import Source
from firstlang.training.data.splitting import units
from firstlang.training.evaluation.conditions import CONDITIONS, condition
from firstlang.training.patterns.ranking import Groups, Mark, Ranking
from firstlang.training.patterns.tokens import tokens_of
from firstlang.training.progress import kept_warnings, task, warn

MOST_MARKS = 25
GLANCE_MARKS, GLANCE_DOCUMENTS = 4, 3000
COLUMNS = "language input rank pattern kind use evidence rate other_rate ratio low high uses authors all_authors z q"


@dataclass(frozen=True)
class Profile:
    """What marks one label in one input."""

    label: str
    input: str
    authors: int
    compared: int  # those with a text whose stratum has another label too
    marks: list[Mark]

    def records(self) -> list[dict[str, Any]]:
        """Under `COLUMNS`. They quote nobody."""
        return [
            {"language": self.label, "input": self.input, "rank": rank, "pattern": mark.pattern, "kind": mark.kind}
            | {"use": "more" if mark.z > 0 else "less", "evidence": mark.evidence, **asdict(mark.rates)}
            | {"uses": mark.uses, "authors": mark.authors, "all_authors": self.authors, "z": mark.z, "q": mark.q}
            for rank, mark in enumerate(self.marks, start=1)
        ]


@dataclass(frozen=True)
class Survey:
    corpora: list[str]
    control: list[str]
    examples: int
    profiles: list[Profile]
    warnings: list[str]

    def records(self) -> list[dict[str, Any]]:
        return [
            {**record, "examples": [str(example) for example in mark.examples]}
            for profile in self.profiles
            for record, mark in zip(profile.records(), profile.marks, strict=True)
        ]

    def rows(self) -> list[list[Any]]:
        """A table, with a column for each example."""
        header = [*COLUMNS.split(), *(f"example_{number + 1}" for number in range(self.examples))]
        cells = ([*list(r.values())[:-1], *r["examples"], *[""] * self.examples] for r in self.records())
        return [header, *(row[: len(header)] for row in cells)]


@dataclass(frozen=True)
class Glance:
    """Each label's first few patterns, for an evaluation's report."""

    documents: int
    control: list[str]
    profiles: list[Profile]

    def as_json(self) -> dict[str, Any]:
        patterns = [record for profile in self.profiles for record in profile.records()]
        return {"documents": self.documents, "control": self.control, "patterns": patterns}


def glance(documents: Sequence[Document], labels: Sequence[str], targets: np.ndarray, input: str) -> Glance:
    """On a sample, and with every control that the corpus allows."""
    rows = np.sort(np.random.default_rng(0).permutation(len(documents))[:GLANCE_DOCUMENTS])
    sample = [documents[row] for row in rows]
    control = [name for name in CONDITIONS if len(set(condition(sample, name))) > 1]
    return Glance(len(sample), control, find_profiles(sample, labels, targets[rows], input, control, GLANCE_MARKS, 1))


def run_survey(sources: Sequence[Source], options: CorpusOptions, control: Sequence[str], examples: int) -> Survey:
    with kept_warnings() as warnings:
        corpus, profiles = load_texts(sources, options), list[Profile]()
        control = _checked(corpus.documents, control)
        if options.group_by:
            warn("`group_by` has no effect, since nothing is held out; `control` compares within a column's groups")
        if options.ivectors or options.extractor or options.columns.audio:
            warn("`ivectors`, `extractor` and `audio_column` have no effect, since only words have patterns")
        for input in (input for input in TEXT_INPUTS if TRACK_OF[(input,)] in corpus.labels):
            labels = corpus.labels[TRACK_OF[(input,)]]
            documents, targets = labelled_for(TRACK_OF[(input,)], labels, corpus.documents)
            profiles += find_profiles(documents, labels, targets, input, control, MOST_MARKS, examples)
        if not profiles:
            raise FirstlangError(f"{sources[0]}: has no essays or transcripts to find patterns in; see `text_column`")
        if few := [f"{p.label} ({p.compared} of {p.authors})" for p in profiles if 2 * p.compared < p.authors]:
            warn(f"few authors share a {' and '.join(control)} with another language, and only they count: {some(few)}")
    return Survey([getattr(source, "name", str(source)) for source in sources], control, examples, profiles, warnings)


def find_profiles(
    documents: Sequence[Document],
    labels: Sequence[str],
    targets: np.ndarray,
    input: str,
    control: Sequence[str],
    most: int,
    examples: int,
) -> list[Profile]:
    """The label with the strongest evidence comes first."""
    controls = [np.unique(condition(documents, name), return_inverse=True)[1] for name in control]
    author, profiles = units(documents), []
    with task("patterns", len(set(targets))) as advance:
        ranking = Ranking(tokens_of([getattr(d.sample, input) for d in documents]), Groups(targets, author, controls))
        for place in np.unique(targets).tolist():
            authors, compared = (
                len(set(author[own])) for own in (targets == place, ranking.contrast(place).weights > 0)
            )
            profiles.append(Profile(labels[place], input, authors, compared, ranking.marks(place, most, examples)))
            advance()
    return sorted(profiles, key=lambda profile: min(((m.q, -abs(m.z)) for m in profile.marks), default=(1, 0)))


def _checked(documents: Sequence[Document], control: Sequence[str]) -> list[str]:
    control = list(dict.fromkeys(name.strip().casefold() for name in control if name.strip()))
    for name in control:
        values = condition(documents, name)
        if not any(values):
            columns = ", ".join(dict.fromkeys(key for document in documents for key in document.columns))
            cure = f". Name it with `{name}_column`" if name in CONDITIONS else ""
            raise FirstlangError(f'`control`: there is no column "{name}"; the columns are {columns}{cure}')
        if len(set(values)) == 1:
            warn(f"every text has the same {name}, so `control` has no effect on it")
        elif missing := values.count(""):
            warn(f"{missing:,} texts have no {name}, so they are compared with each other")
    for name, risk in (("prompt", "topic words"), ("level", "signs of proficiency")):
        if name not in control and len(set(condition(documents, name))) > 1:
            warn(f"the texts differ in {name}, so {risk} may pass for a language; add {name} to `control`")
    return control
