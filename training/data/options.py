"""What a user may say about how a corpus is read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from firstlang.training.data.readers.columns import Columns
from firstlang.training.outputs import Outputs


@dataclass(frozen=True)
class CorpusOptions:
    columns: Columns = field(default_factory=Columns)
    group_by: str | None = None
    languages: Sequence[str] = ()
    label_map: Path | None = None
    other_below: int = 0
    ivectors: Path | None = None
    extractor: str | None = None
    outputs: Outputs = field(default_factory=Outputs)  # reading stops at a file that one of these would replace
