"""Which column of a table holds what."""

from collections.abc import Sequence
from dataclasses import dataclass

from firstlang.models.sample import INPUTS
from firstlang.training.data.readers.rows import key_of

SURE_WRITERS = ("author", "speaker", "user_id", "author_id", "speaker_id")
_PEOPLE = "writer participant student learner pupil candidate respondent person user"
_LIKELY_WRITERS = (
    *(f"{who}_id" for who in f"anon client subject worker spk {_PEOPLE}".split()),
    *(f"{who}_name" for who in f"author speaker {_PEOPLE}".split()),
    *_PEOPLE.split(),
    "prolific_pid",
)
USUAL_NAMES = {
    "text": ("text", "essay", "answer"),
    "transcript": ("transcript",),
    "ivector": ("ivector", "i_vector"),
    "audio": ("audio",),
    "label": ("l1", "label", "native_language", "nativelang", "first_language", "language", "mother_tongue"),
    "author": (*SURE_WRITERS, *_LIKELY_WRITERS),
    "id": ("id", "test_taker_id"),
    "prompt": ("prompt", "topic", "task"),
    "level": ("level", "cefr", "cefr_level", "proficiency"),
}
INPUT_ROLES = (*INPUTS, "audio")
# The keys that each name matches: `UserID` is `user_id` too.
_SPELLINGS = {
    role: [key for name in names for key in (name, name.replace("_", ""))] for role, names in USUAL_NAMES.items()
}


@dataclass(frozen=True)
class Columns:
    """The user's overrides, and what the table must have."""

    text: str | None = None
    label: str | None = None
    author: str | None = None
    labelled: bool = True
    vectors_apart: bool = False  # they come from `ivectors`, so the table may hold no input
    audio: str | None = None
    id: str | None = None
    prompt: str | None = None
    level: str | None = None

    def find(self, keys: Sequence[str]) -> dict[str, str]:
        """Each role's column. One that the user gave a role gets no other, except that it may be the id."""
        chosen = {role: key_of(name) for role, name in self.named.items()}
        taken = {key for role, key in chosen.items() if role in ("text", "audio", "label")}
        present, found = set(keys), {}
        for role, usual in _SPELLINGS.items():
            free = present - taken if role in (*INPUT_ROLES, "author") and role not in chosen else present
            if key := next((key for key in ([chosen[role]] if role in chosen else usual) if key in free), None):
                found[role] = key
        return found

    def score(self, keys: Sequence[str]) -> int:
        """How much a row looks like the header. A title may hold "Level" or "Student" too, so those don't count."""
        found = self.find(keys)
        weak = {"prompt", "level", *(() if found.get("author") in SURE_WRITERS else ("author",))} - set(self.named)
        return len(found.keys() - weak)

    @property
    def named(self) -> dict[str, str]:
        roles = ("text", "label", "author", "audio", "id", "prompt", "level")
        return {role: name for role in roles if (name := getattr(self, role))}
