"""Optional packages and pretrained encoders, loaded on first use."""

import importlib.util
import os
import time
from contextlib import suppress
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
    "llm": ("openai",),
}
HUB_SECONDS = 4
HUB_PAUSE_SECONDS = 30
_next_try: dict[str, float] = {}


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
    if name not in REVISIONS:
        raise UnavailableError(f'the encoder "{name}" is unknown; choose from {", ".join(REVISIONS)}')
    short_name = name.split("/")[-1]
    folder = os.environ.get("FIRSTLANG_ENCODER_DIR")
    try:
        if folder:
            return _whole(loader, Path(folder).resolve() / short_name, local_files_only=True, **options)
        with suppress(Exception):  # what is already downloaded needs no network
            return _whole(loader, name, revision=REVISIONS[name], local_files_only=True, **options)
        _reach_hub(name)
        return _whole(loader, name, revision=REVISIONS[name], **options)
    except Exception as error:  # each library under transformers has errors of its own for a damaged file
        fault = "is missing or incomplete in FIRSTLANG_ENCODER_DIR" if folder else "can't be had from huggingface.co"
        raise UnavailableError(
            f"the encoder {name} {fault}. On a machine with a connection, run "
            f"`hf download {name} --revision {REVISIONS[name]} --local-dir encoders/{short_name}`, "
            "then set FIRSTLANG_ENCODER_DIR to a whole copy of that encoders folder"
        ) from error


def _whole(loader: str, source: str | Path, **options: Any) -> Any:
    """transformers makes up for missing files in silence: with random weights, or with an empty vocabulary."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    from_pretrained = getattr(transformers, loader).from_pretrained
    if "Model" in loader:
        model, report = from_pretrained(source, output_loading_info=True, **options)
        if missing := [key for key in report["missing_keys"] if not key.startswith("pooler.")]:  # which nothing reads
            raise ValueError(f"{len(missing)} weights are missing")
        return model
    loaded = from_pretrained(source, **options)
    if "Tokenizer" in loader and len(loaded) < transformers.AutoConfig.from_pretrained(source, **options).vocab_size:
        raise ValueError("the vocabulary is smaller than the model's")
    return loaded


def _reach_hub(name: str) -> None:
    """One short try, and none for a while after it fails: a download would retry for half a minute."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    if time.monotonic() < _next_try.get(name, 0):
        raise ConnectionError("the hub did not answer a moment ago")
    try:
        get_hf_file_metadata(hf_hub_url(name, "config.json", revision=REVISIONS[name]), timeout=HUB_SECONDS)
    except Exception:
        _next_try[name] = time.monotonic() + HUB_PAUSE_SECONDS
        raise
