"""What every kind of member does once it is trained."""

import pkgutil
from collections.abc import Mapping
from enum import IntEnum
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, ClassVar, Protocol

import numpy as np
from pydantic import GetPydanticSchema, SerializationInfo, TypeAdapter, ValidationInfo
from pydantic_core import core_schema

from firstlang.models.members.names import Block
from firstlang.models.prediction import Notice, Passage
from firstlang.models.preparation import PreparedSample


class Cost(IntEnum):
    LIGHT = 0
    TORCH = 1
    REMOTE = 2  # it sends the text to another server


class Member(Protocol):
    """A frozen dataclass in this folder that subclasses this is a kind that bundles can hold."""

    kind: ClassVar[str]  # its name in a manifest

    @property
    def cost(self) -> Cost:
        return Cost.LIGHT

    def scores(self, sample: PreparedSample) -> np.ndarray:
        """(labels,). What its `lookups` give is added to this."""

    def lookups(self) -> Mapping[Block, int]:
        """For each block that it has weights in, the first of its columns in the group's shared tables."""
        return {}

    def notices(self, sample: PreparedSample) -> list[Notice]:
        return []

    def reasons(self, sample: PreparedSample) -> list[Passage]:
        """A remote member's own explanation, since deleting passages would cost a call for each."""
        return []


@cache
def _adapter(kind: str) -> TypeAdapter:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        import_module(f"{__package__}.{module.name}" + ".member" * module.ispkg)
    for subclass in Member.__subclasses__():
        if subclass.kind == kind:
            return TypeAdapter(subclass)
    raise ValueError(f'"{kind}" is no kind of member that this release knows')


def _load(fields: dict[str, Any], info: ValidationInfo) -> Member:
    return _adapter(str(fields.get("kind"))).validate_python(fields, context=info.context)


def _save(member: Member, info: SerializationInfo) -> dict[str, Any]:
    return {"kind": member.kind, **_adapter(member.kind).dump_python(member, mode="json", context=info.context)}


_SCHEMA = core_schema.with_info_after_validator_function(
    _load,
    core_schema.dict_schema(),
    serialization=core_schema.plain_serializer_function_ser_schema(_save, info_arg=True),
)
StoredMember = Annotated[Member, GetPydanticSchema(lambda _type, _handler: _SCHEMA)]
