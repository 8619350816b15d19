"""The shape of a layer manifest. Other programs read these files, so names are exact and never folded.

What a gate judges (a cap, a digest, a reference) is left untyped here, so that its gate is the one to fire.
"""

import math
import re
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from proofbook.base.errors import InputError
from proofbook.base.files import parse_json

MAX_MANIFEST_BYTES = 10_000_000
MAX_GAP_CHARACTERS = 10_000


def _filled(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("is too large to be a number")
    if value in (None, [], {}) or (isinstance(value, str) and not value.strip()):
        raise ValueError("is empty")
    return value


def _letters(key: str) -> str:
    return re.sub(r"[\W_]", "", key.casefold())


@lru_cache  # Every row tends to have the same extra keys.
def _slip_for(key: str, known: tuple[str, ...]) -> str | None:
    """The known key that `key` is a letter or a swap away from. `date` is no slip for `data`."""
    typed = _letters(key)
    for name in known:
        meant = _letters(name)
        if abs(len(typed) - len(meant)) <= 1 and (
            sorted(typed) == sorted(meant) or get_close_matches(typed, [meant], cutoff=0.81)
        ):
            return name
    return None


Name = Annotated[str, AfterValidator(_filled)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _no_near_miss(cls, data: Any) -> Any:
        known = tuple(cls.model_fields)
        for key in data if isinstance(data, dict) else ():
            if key not in known and (meant := _slip_for(key, known)):
                raise ValueError(f"the key {key!r} would be ignored; did you mean {meant!r}?")
        return data


class Metric(_Part):
    name: Any = None
    ref: Any = None
    sha256: Any = None


class Data(_Part):
    release_tag: Any = None
    processed_manifest_sha256: Any = None
    processed_manifest_path: str | None = None
    tensor_manifest_sha256: Any = None
    tensor_manifest_path: str | None = None
    split_file_sha256: Any = None
    split_file_path: str | None = None


class Evidence(_Part):
    data: Data = Field(default_factory=Data)
    metric: Metric | None = None


class Row(_Part):
    id: Name
    value: Annotated[Any, AfterValidator(_filled)]
    cap: Any = None
    gap: list[Annotated[str, Field(max_length=MAX_GAP_CHARACTERS)]] = []
    metric: Metric | None = None


class Manifest(_Part):
    artifact: Name
    cap: Any = None
    cap_floor: Any = None
    below_floor: list[str] = []
    evidence: Evidence = Field(default_factory=Evidence)
    rows: list[Row] = []


def parse_manifest(data: bytes, path: Path) -> Any:
    """JSON is UTF-8 by its standard, and the other programs that read a manifest will expect that."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8; save it as UTF-8") from None
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    return parse_json(text, path)
