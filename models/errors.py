"""Mistakes that a user can mend. Each message says what, where and what to do."""

OPTION_FIELDS = ("model", "languages", "priors")  # a mistake in one spoils every answer, not one


class FirstlangError(Exception):
    """Shown to the user as it is, never as a traceback."""


class InputError(FirstlangError):
    """One field of a request can't be used. The message never repeats a submitted text."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(field, problem)
        self.field = field
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.field}: {self.problem}"


class LimitError(InputError):
    """An upload is past a stated limit."""


class UnavailableError(FirstlangError):
    """An optional package or a pretrained encoder is missing."""


class BundleError(FirstlangError):
    """A bundle can't be opened or written."""
