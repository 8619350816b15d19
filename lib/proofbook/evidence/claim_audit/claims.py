"""The shape of a claims file."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from proofbook.base.files import read_yaml
from proofbook.base.phrases import listed
from proofbook.base.schemas import Entry, validated
from proofbook.evidence.claim_audit.quantities import COMPARISONS, check_spelling, read_claimed
from proofbook.evidence.entries import Many, check_ids

MAX_CLAIMS = 20_000

TRENDS = ("rising", "falling", "flat")

# Each kind of measure: the keys that it needs, then those that it may have.
_KINDS: dict[str, tuple[set[str], set[str]]] = {
    "size": (set(), {"line", "heading"}),
    "lines": (set(), set()),
    "count": ({"pattern"}, set()),
    "files": (set(), set()),
    "text": ({"pattern"}, {"decimal"}),
    "json": ({"at"}, {"decimal"}),
    "csv": ({"column"}, {"row", "where", "decimal"}),
    "run": ({"metric"}, set()),
    "command": (set(), {"pattern", "decimal"}),
    "days_since": (set(), set()),
    "expression": (set(), {"of"}),
}


def _folded(value: Any) -> Any:
    return value.strip().casefold() if isinstance(value, str) else value


def split_decision(text: str) -> tuple[str, str]:
    match = re.fullmatch(rf"\s*({'|'.join(COMPARISONS)})\s*(.+)", text.strip())
    if not match:
        raise ValueError('should be a comparison in quotes, such as "> 25600"')
    return match[1], check_spelling(match[2])


DecimalMark = Literal[".", ","]


class Measure(Entry):
    """One key names the kind and what it reads. The others narrow it."""

    size: str | None = None
    lines: str | None = None
    count: str | None = None
    files: str | None = None
    text: str | None = None
    json_file: str | None = Field(None, alias="json")
    csv: str | None = None
    run: str | None = None
    command: list[str] | None = Field(None, min_length=1)
    days_since: "Measure | None" = None
    expression: str | None = Field(None, max_length=1_000)

    line: int | None = Field(None, ge=1)
    heading: str | None = None
    pattern: str | None = Field(None, max_length=1_000)
    at: str | None = None
    column: str | None = None
    row: int | None = None
    where: dict[str, str] | None = None
    metric: str | None = None
    of: dict[str, "Measure"] | None = None
    decimal: DecimalMark | None = None
    percent: bool | None = None

    @cached_property
    def keys(self) -> set[str]:
        given = {name for name in self.model_fields_set if getattr(self, name) is not None}
        return {name.removesuffix("_file") for name in given} - {"percent"}

    @cached_property
    def kind(self) -> str:
        return min(self.keys & _KINDS.keys())

    @property
    def path(self) -> str:
        """What it reads from the root, as typed: a file, or for `count` and `files` also a glob."""
        file = self.size or self.lines or self.count or self.files or self.text or self.json_file or self.csv
        if self.run and not self.run.endswith("results.json"):
            return f"{self.run.rstrip('/')}/results.json"
        return file or self.run or ""

    def leaves(self) -> Iterator["Measure"]:
        """The measures that read something, within this one."""
        if self.kind in ("days_since", "expression"):
            for part in [self.days_since] if self.days_since else (self.of or {}).values():
                yield from part.leaves()
        else:
            yield self

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        keys = self.keys
        if len(keys & _KINDS.keys()) != 1:
            raise ValueError(f"give exactly one of {', '.join(_KINDS)}")
        kind = self.kind
        needed, optional = _KINDS[kind]
        if needed - keys:
            raise ValueError(f"{kind} needs {listed(sorted(needed - keys))}")
        if stray := keys - needed - optional - {kind}:
            raise ValueError(f"{listed(sorted(stray))} does not go with {kind}")
        if {"line", "heading"} <= keys:
            raise ValueError("give line or heading, not both")
        return self


class Claim(Entry):
    id: str = Field(min_length=1)
    kind: Annotated[Literal["claim", "attempt", "rerun"], BeforeValidator(_folded)] = "claim"
    text: str | None = None
    claimed: Annotated[str, AfterValidator(str.strip)] | None = None
    source: Many[str] = ()
    measure: Many[Measure] = ()
    tolerance: Annotated[str, AfterValidator(check_spelling)] | None = None
    decision: str | None = None
    clock: bool = False
    against: str | None = None
    files: Many[str] = ()

    @property
    def trend(self) -> str | None:
        word = (self.claimed or "").casefold()
        return word if word in TRENDS else None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind == "rerun":
            if len(self.files) != 2 or self.measure or self.claimed or self.decision:
                raise ValueError("a rerun takes files: [first, second], and no claimed, measure or decision")
            return self
        if self.files:
            raise ValueError("files belongs inside measure, or to an entry of kind rerun")
        if not self.claimed:
            raise ValueError("claimed is missing")
        if self.kind == "claim" and not self.source:
            raise ValueError("source is missing; say where the claimed value was read")
        if self.trend:
            if len(self.measure) == 1 or self.decision:
                raise ValueError("a trend takes a list of two or more measures, and no decision")
            return self
        try:
            is_fraction = read_claimed(self.claimed, decimal=".").out_of is not None
        except ValueError as error:
            raise ValueError(f"claimed {error}") from None
        if len(self.measure) > (2 if is_fraction else 1):
            raise ValueError(f"a list of measures goes with a claimed {', '.join(TRENDS)}, or two with 12/13")
        try:
            if self.decision is not None:
                split_decision(self.decision)
        except ValueError as error:
            raise ValueError(f"decision {error}") from None
        return self


class Pin(Entry):
    folder: str = "."
    files: Many[str] = ()
    ordered: bool = False
    commit: str | None = None


def _not_too_many(entries: Any) -> Any:
    if isinstance(entries, list) and len(entries) > MAX_CLAIMS:
        raise ValueError(f"over the limit of {MAX_CLAIMS:,} entries; split the file")
    return entries


class Claims(Entry):
    claims: Annotated[list[Claim], BeforeValidator(_not_too_many)] = Field(min_length=1)
    decimal: DecimalMark | None = None
    pin: Pin | None = None


def read_claims(path: Path) -> Claims:
    document = read_yaml(path)
    claims = validated(Claims, {"claims": document} if isinstance(document, list) else document or {}, path)
    check_ids((claim.id for claim in claims.claims), path)
    return claims
