"""What a text was written under, such as its prompt and its writer's level. These can pass for a language."""

from collections.abc import Sequence

from firstlang.models.sample import label_key
from firstlang.training.data.corpus import Document
from firstlang.training.data.readers.rows import key_of

CONDITIONS = ("prompt", "level")  # the readers find their columns, under any usual name


def condition(documents: Sequence[Document], name: str) -> list[str]:
    """Each document's value in that column, empty where it has none."""
    if (key := key_of(name)) == "source":
        return [document.source for document in documents]
    return [label_key(document.columns.get(key, "")) for document in documents]
