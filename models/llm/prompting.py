"""What a language model is sent. The text goes in a message of its own, as delimited data."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from string import Template

from firstlang.models.errors import FirstlangError, InputError
from firstlang.models.sample import TEXT

PROMPT = Path(__file__).with_name("prompt.txt")
MAX_CHARACTERS = 12_000
MOST_LANGUAGES = 200
Messages = list[dict[str, str]]

_SHAPE = '"languages": [{"name": "a label", "probability": 0.5}]'
_FORMAT = f"Reply with one JSON object and nothing else: {{{_SHAPE}}}"
_FORMAT_WITH_QUOTES = (
    f'Reply with one JSON object and nothing else: {{{_SHAPE}, "evidence": [{{"quote": "...", "reason": "..."}}]}}\n'
    "Give up to five short quotes for the likeliest label, each copied letter for letter, with a reason of a few words."
)
_LANGUAGE_NAME = re.compile(r"[^\W_][\w ()'’./-]{0,39}")


def read_prompt(file: str | None = None) -> str:
    """A prompt may hold `$languages`, `$kind` and `$format`; the first and the last are added where it lacks them."""
    try:
        prompt = Path(file or PROMPT).read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeDecodeError) as error:
        raise FirstlangError(f"{file}: the prompt can't be read; name a text file in UTF-8") from error
    needed = {"languages": "Choose among these labels: $languages.", "format": "$format"}
    return "\n\n".join(
        [prompt, *(line for name, line in needed.items() if name not in Template(prompt).get_identifiers())]
    )


def messages(prompt: str, input: str, text: str, labels: Sequence[str], quotes: bool) -> Messages:
    text = text[:MAX_CHARACTERS].encode(errors="replace").decode()
    tag = (
        f"text-{hashlib.sha256(text.encode()).hexdigest()[:12]}"  # no text can hold its own hash, so none can close it
    )
    instructions = Template(prompt).safe_substitute(
        languages=", ".join(labels),
        kind="essay" if input == TEXT else "transcript of speech",
        format=_FORMAT_WITH_QUOTES if quotes else _FORMAT,
    )
    return [{"role": "system", "content": instructions}, {"role": "user", "content": f"<{tag}>\n{text}\n</{tag}>"}]


def check_language_names(names: Sequence[str]) -> None:
    """A request's own labels enter the instructions, so they must look like names."""
    if len(names) > MOST_LANGUAGES or not all(_LANGUAGE_NAME.fullmatch(name) for name in names):
        raise InputError("languages", f"must be at most {MOST_LANGUAGES} names of languages, of up to 40 letters each")
