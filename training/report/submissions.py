"""The shared tasks' submission files."""

from collections.abc import Sequence
from typing import Any

from firstlang.training.data.corpus import Document
from firstlang.training.report.tables import delimited


def nli2017(documents: Sequence[Document], answers: Sequence[dict[str, Any]]) -> str:
    """The labels file, with a last column for the prediction."""
    prompts = [name for name in ("speech_prompt", "essay_prompt") if name in documents[0].columns]
    rows = [
        [
            d.id,
            *(d.columns.get(name, "") for name in prompts),
            d.label or d.columns.get("l1", ""),
            answer["label"],
        ]
        for d, answer in zip(documents, answers, strict=True)
    ]
    return delimited([["test_taker_id", *prompts, "L1", "prediction"], *rows], ",")


def inli(documents: Sequence[Document], answers: Sequence[dict[str, Any]]) -> str:
    names = [f"{document.id.removesuffix('.xml')}.xml" for document in documents]
    return delimited([[name, answer["label"]] for name, answer in zip(names, answers, strict=True)], "\t")


FORMATS = {"nli2017": nli2017, "inli": inli}
