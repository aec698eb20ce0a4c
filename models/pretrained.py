"""Optional packages and pretrained encoders, loaded on first use."""

import importlib.util
import os
from pathlib import Path
from typing import Any

from firstlang.models.errors import FirstlangError, UnavailableError

WHISPER = "openai/whisper-base"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
REVISIONS = {
    WHISPER: "e37978b90ca9030d5170a5c07aadb050351a65bb",
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}
EXTRAS = {
    "neural": ("torch", "transformers", "simplemma"),
    "audio": ("av", "torch", "transformers"),
    "dask": ("distributed",),
}


def has_extra(extra: str) -> bool:
    return all(importlib.util.find_spec(module) for module in EXTRAS[extra])


def require_extra(extra: str, purpose: str) -> None:
    if not has_extra(extra):
        raise UnavailableError(
            f'{purpose} needs the "{extra}" extra; run pip install ".[{extra}]" in the firstlang checkout'
        )


def device() -> Any:
    """The torch device that FIRSTLANG_DEVICE names, else a GPU where there is one."""
    import torch

    name = os.environ.get("FIRSTLANG_DEVICE") or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise FirstlangError(f'torch can\'t use the device "{name}" here; try cpu') from error


def load(loader: str, name: str, **options: Any) -> Any:
    """`transformers.<loader>` for a pinned model, from FIRSTLANG_ENCODER_DIR if that is set, else the hub."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if name not in REVISIONS:
        raise UnavailableError(f'the encoder "{name}" is unknown; choose from {", ".join(REVISIONS)}')
    short_name = name.split("/")[-1]
    from_pretrained = getattr(transformers, loader).from_pretrained
    folder = os.environ.get("FIRSTLANG_ENCODER_DIR")
    try:
        if folder:
            return from_pretrained(Path(folder).resolve() / short_name, local_files_only=True, **options)
        return from_pretrained(name, revision=REVISIONS[name], **options)
    except (OSError, ValueError) as error:
        source = "FIRSTLANG_ENCODER_DIR" if folder else "huggingface.co"
        raise UnavailableError(
            f"the encoder {name} could not be loaded from {source}. On a machine with a connection, run "
            f"`hf download {name} --revision {REVISIONS[name]} --local-dir encoders/{short_name}`, "
            "then set FIRSTLANG_ENCODER_DIR to that encoders folder"
        ) from error
