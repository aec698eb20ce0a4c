"""What a text was written under, such as its prompt and its writer's level. These can pass for a language."""

from collections.abc import Sequence

from firstlang.models.sample import label_key
from firstlang.training.data.corpus import Document
from firstlang.training.data.readers.rows import key_of

CONDITIONS = {"prompt": ("prompt", "topic", "task"), "level": ("level", "cefr", "cefr_level", "proficiency")}


def condition(documents: Sequence[Document], name: str) -> list[str]:
    """Each document's value in that column, empty where it has none."""
    if (key := key_of(name)) == "source":
        return [document.source for document in documents]
    columns = CONDITIONS.get(key, (key,))
    return [label_key(next((d.columns[c] for c in columns if c in d.columns), "")) for d in documents]
