"""The field type by which a dataclass's array becomes a `.npy` file that the manifest names."""

from typing import Annotated, Any

import numpy as np
from pydantic import GetPydanticSchema, SerializationInfo, ValidationInfo
from pydantic_core import core_schema


def _load(name: str, info: ValidationInfo) -> np.ndarray:
    context: Any = info.context
    return context["load"](name)


def _save(array: np.ndarray, info: SerializationInfo) -> str:
    context: Any = info.context
    return context["save"](array)


_SCHEMA = core_schema.with_info_after_validator_function(
    _load,
    core_schema.str_schema(),
    serialization=core_schema.plain_serializer_function_ser_schema(_save, info_arg=True),
)

Array = Annotated[np.ndarray, GetPydanticSchema(lambda _type, _handler: _SCHEMA)]
