"""Many answers, as a list and as a DataFrame."""

from dataclasses import dataclass, field
from typing import Any

from firstlang.models.errors import UnavailableError
from firstlang.models.prediction import Notice, Prediction


@dataclass(frozen=True)
class Failure:
    """In the place of a row that got no answer."""

    error: str
    label: None = None
    model: None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    candidates: list[str] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        return {"error": self.error}


class Answers(list[Prediction | Failure]):
    """A list of predictions, one a row. A row that got none has the `label` None and an `error`."""

    _index: Any = None  # of the DataFrame that was asked about

    def to_pandas(self) -> Any:
        """A row for each answer, under the input's index, with a column for each label's probability."""
        try:
            import pandas
        except ImportError as error:
            raise UnavailableError("a DataFrame needs pandas; run pip install pandas") from error
        about = [(a.label, a.model, a.candidates, [w.code for w in a.warnings], a.error) for a in self]
        index = self._index if self._index is not None and len(self._index) == len(self) else None
        frame = pandas.DataFrame(about, index, ["label", "model", "candidates", "warnings", "error"])
        labels = sorted({label for answer in self for label in answer.probabilities})
        return pandas.concat([frame, pandas.DataFrame([a.probabilities for a in self], index, labels)], axis=1)
