"""Checks parsed files against declared types, and words pydantic's complaints for people."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator

from proofbook.base.errors import InputError, unknown
from proofbook.base.files import field_name
from proofbook.base.phrases import listed

T = TypeVar("T")

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def as_list(value: Any) -> Any:
    """Where a list belongs, people also write one value, or nothing."""
    return value if isinstance(value, list) else [] if value is None else [value]


class Entry(BaseModel):
    """A mapping that a person typed. Keys ignore letter case; an unknown one is refused."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        folded = {field_name(str(key)): value for key, value in data.items()}
        if len(folded) < len(data):
            raise ValueError("a key is given twice, in different letter case")
        for key in folded:
            if key not in known:
                raise ValueError(unknown("key", key, known))
        return folded


def validated(kind: type[T], data: object, source: str | Path) -> T:
    """`data` as `kind`, or an `InputError` that names each place that does not fit, and no value."""
    try:
        return cast(T, _adapter(kind).validate_python(data))
    except ValidationError as error:
        raise InputError(f"{source}: {listed(complaints(error), 3)}") from None


def complaints(error: ValidationError) -> list[str]:
    lines = []
    for each in error.errors():
        place = ", ".join(f"entry {part + 1}" if isinstance(part, int) else part for part in each["loc"])
        cause = "should be a mapping of keys to values" if each["type"] == "model_type" else each["msg"]
        cause = (
            cause.removeprefix("Value error, ").removeprefix("Input ").replace("Field required", "is missing")
        )
        lines.append(f"{place}: {cause}" if place else cause)
    return lines
