"""What one document may cost, and how one is refused."""

from firstlang.models.errors import InputError, LimitError

FIELD = "document"
MAX_BYTES = 25_000_000
MAX_PAGES = 200
MAX_UNPACKED = 20_000_000  # bytes of a .docx's or .odt's text and markup; pictures are never unpacked
MAX_ELEMENTS = 500_000  # of that markup
MAX_MEMORY = 500_000_000  # bytes, for a reader that runs in a process of its own
MAX_SECONDS = 20


def past_limit(amount: int, unit: str) -> LimitError:
    return LimitError(FIELD, f"the document is over the limit of {amount:,} {unit}; save the essay alone")


def damaged(kind: str) -> InputError:
    return InputError(FIELD, f"the file is damaged or is not {kind}; open it and save it again")


def encrypted() -> InputError:
    return InputError(FIELD, "the document is protected by a password; save a copy without one")
