"""What marks each language in a corpus."""

from collections.abc import Sequence
from typing import Any, Unpack

from firstlang.interface import arguments
from firstlang.interface.arguments import CorpusKeywords, CorpusLike
from firstlang.interface.experiments import data_frame, in_frame
from firstlang.models.errors import FirstlangError
from firstlang.training.patterns.survey import COLUMNS, Survey, run_survey
from firstlang.training.report.rendering import render_features


class Features(list[dict[str, Any]]):
    """A dict for each pattern, with each language's best first. A notebook shows it as a page."""

    def __init__(self, survey: Survey) -> None:
        super().__init__(survey.records())
        self._survey, self.warnings = survey, survey.warnings

    def to_pandas(self) -> Any:
        return data_frame(list(self), [*COLUMNS.split(), "examples"])

    def to_html(self) -> str:
        """A page that needs no other file. It quotes the corpus."""
        return render_features(self._survey)

    def _repr_html_(self) -> str:
        return in_frame(self.to_html())


def features(
    corpus: CorpusLike,
    control: Sequence[str] = (),
    *,
    examples: int = 3,
    verbose: bool = False,
    **keywords: Unpack[CorpusKeywords],
) -> Features:
    """Words and patterns that many of a language's writers use more or less, among texts alike in `control`'s columns.

    >>> habits = {"Polish": "I have possibility to", "Spanish": "I would like to"}
    >>> rows = [{"l1": l1, "text": f"{habit} go {n} times."} for l1, habit in habits.items() for n in range(10)]
    >>> [row["pattern"] for row in features(rows) if (row["language"], row["use"]) == ("Polish", "more")]
    ['I have possibility to go']
    """
    if examples < 0:
        raise FirstlangError("`examples` must be 0 or more")
    with arguments.call(verbose):
        columns = control.split(",") if isinstance(control, str) else control or ()
        return Features(run_survey(arguments.sources_of(corpus), arguments.corpus_options(keywords), columns, examples))
