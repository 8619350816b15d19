"""The layer gate: do the digests of a manifest support the layer that each of its numbers claims?"""

import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from proofbook.base.digests import digest_bytes, digest_file
from proofbook.base.errors import InputError
from proofbook.base.files import read_bytes
from proofbook.base.findings import EXIT_CODES, Status
from proofbook.base.phrases import counted, listed, shortened
from proofbook.base.schemas import complaints
from proofbook.evidence.entries import inside, repeated
from proofbook.evidence.repro_layers.gaps import Gap, read_gap
from proofbook.evidence.repro_layers.manifests import (
    MAX_MANIFEST_BYTES,
    Manifest,
    Metric,
    Row,
    parse_manifest,
)

LAYERS = ("L0", "L1", "L2", "L3")
# The digest that each of L1, L2 and L3 needs, on top of those of the layer below it.
NEEDED_DIGESTS = ("processed_manifest_sha256", "split_file_sha256", "metric.sha256")

_DIGEST = re.compile(r"(?:sha256:)?([0-9a-f]{64})", re.IGNORECASE)
_PLACEHOLDERS = {"0" * 64: "is all zeros", digest_bytes(b""): "is the digest of an empty file"}
_GAP_FORM = "end it with one of '-> up', '-> down' and '-> unknown (matters if <hypothesis>)'"


@dataclass(frozen=True)
class Failure:
    gate: str
    row: str | None
    detail: str


@dataclass(frozen=True)
class Number:
    """A row as the gate sees it. `cap` is the layer that it claims, and `supported` the one that the digests reach."""

    id: str
    value: Any
    cap: str | None
    supported: str
    gaps: list[Gap]

    @property
    def layer(self) -> str:
        return min(self.cap or "L0", self.supported)

    @property
    def aligned_by(self) -> list[str]:
        return list(NEEDED_DIGESTS[: LAYERS.index(self.layer)])


@dataclass(frozen=True)
class Outcome:
    sha256: str | None
    failures: list[Failure]
    artifact: str | None = None
    cap_floor: str | None = None
    rows: list[Number] = field(default_factory=list)
    not_compared: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # named as evidence, even if missing

    @property
    def open(self) -> list[tuple[str, Gap]]:
        return [(row.id, gap) for row in self.rows for gap in row.gaps if gap.direction == "unknown"]

    @property
    def verdict(self) -> Status:
        return "fail" if self.failures else "open" if self.open else "pass"

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]

    def as_json(self) -> str:
        document = {
            "verdict": self.verdict,
            "artifact": self.artifact,
            "sha256": self.sha256,
            "failures": list(map(asdict, self.failures)),
            "open": [
                {"row": row, "detail": gap.text, "matters_if": gap.hypothesis} for row, gap in self.open
            ],
            "not_compared": self.not_compared,
            "rows": [{"id": row.id, "cap": row.cap, "aligned_by": row.aligned_by} for row in self.rows],
        }
        return json.dumps(document, indent=2)

    def as_text(self) -> str:
        counts = [counted(len(self.rows), "number")] if self.artifact else []
        counts += [counted(len(self.failures), "failure"), counted(len(self.open), "open question")]
        lines = [f"{self.verdict}: {self.artifact or 'unreadable manifest'} ({', '.join(counts)})"]
        lines += [f"{each.gate} {each.row or ''}".strip() + f": {each.detail}" for each in self.failures]
        lines += [f"open {row}: {gap.text}" for row, gap in self.open]
        lines += [
            f"{row.cap or '??'} {row.id}: aligned by {', '.join(row.aligned_by) or 'nothing'}"
            for row in self.rows
        ]
        lines += [f"not compared: {each}" for each in self.not_compared]
        if self.sha256:
            lines.append(f"manifest sha256: {self.sha256}")
        # A line break in a name must not start what looks like a line of the gate's own.
        return "\n".join(" ".join(line.split()) for line in lines)


def gate_file(
    path: str | Path, require_files: bool = False, digest_of: Callable[[Path], str] = digest_file
) -> Outcome:
    """Never raises for a bad manifest: one that cannot be read is red, under `INPUT` or `SCHEMA`."""
    path, digest = Path(path), None
    try:
        data = read_bytes(path, MAX_MANIFEST_BYTES)
        digest = digest_bytes(data)
        document = parse_manifest(data, path)
        manifest = Manifest.model_validate(document)
    except InputError as error:
        return Outcome(digest, [Failure("INPUT", None, str(error).replace(str(path), path.name, 1))])
    except ValidationError as error:
        return Outcome(digest, [Failure("SCHEMA", None, each) for each in complaints(error)])

    checker = _DigestChecker(path.parent, require_files, digest_of)
    rows = _numbers(manifest, checker)
    failures = [
        *_cap_failures(manifest),
        *_gap_failures(rows),
        *_declared_failures(document),
        *checker.failures,
    ]
    return Outcome(
        digest,
        sorted(failures, key=lambda failure: failure.gate),
        manifest.artifact,
        _layer(manifest.cap_floor),
        rows,
        checker.not_compared,
        sorted(checker.files),
    )


def _layer(cap: Any) -> str | None:
    return cap if cap in LAYERS else None


def _cap_failures(manifest: Manifest) -> Iterator[Failure]:
    if not manifest.rows:
        yield Failure(
            "G1", None, "there are no rows of numbers, so no layer is earned; add a row for each number"
        )
    if "cap" in manifest.model_fields_set:
        yield Failure("G1", None, "the table has a cap of its own; remove it, and give each row its cap")
    for row in manifest.rows:
        if not _layer(row.cap):
            cause = "has no cap" if row.cap is None else f"{_quoted(row.cap)} is not a layer"
            yield Failure("G1", row.id, f"{cause}; give it L0, L1, L2 or L3")
    for name in repeated(row.id for row in manifest.rows):
        yield Failure("G1", name, "several rows have this id; give each its own")
    yield from _floor_failures(manifest)


def _floor_failures(manifest: Manifest) -> Iterator[Failure]:
    floor, named = manifest.cap_floor, set(manifest.below_floor)
    if floor is None:
        if named:
            yield Failure("G1", None, "below_floor names rows, but there is no cap_floor; add it")
        return
    if not _layer(floor):
        yield Failure("G1", None, f"cap_floor {_quoted(floor)} is not a layer; give L0, L1, L2 or L3")
        return
    capped = [row for row in manifest.rows if _layer(row.cap)]
    under = {row.id for row in capped if row.cap < floor}
    uncapped = {row.id for row in manifest.rows if not _layer(row.cap)}
    for name in sorted(under - named):
        yield Failure("G1", name, f"is under the floor of {floor}; name it in below_floor")
    for name in sorted(named - under - uncapped):
        yield Failure("G1", name, f"is in below_floor, but is no row under {floor}; take it out")
    if capped and all(row.cap < floor for row in capped):
        yield Failure("G1", None, f"no row reaches the floor of {floor}; lower cap_floor")


def _gap_failures(rows: list[Number]) -> Iterator[Failure]:
    for row in rows:
        for gap in row.gaps:
            if gap.direction is None:
                yield Failure("G2", row.id, f"the gap {_quoted(gap.text)} {gap.fault}; {_GAP_FORM}")


def _is_declared(value: Any) -> bool:
    return isinstance(value, str) and value.lstrip().casefold().startswith("declared:")


def _declared_failures(document: dict[str, Any]) -> Iterator[Failure]:
    """From the document as written, since an assertion may stand under a key that the gate does not know."""
    waiting: deque[tuple[str | None, str, Any]] = deque([(None, "evidence", document.get("evidence"))])
    for row in document.get("rows", []):
        waiting += [(str(row["id"]), key, row.get(key)) for key in ("metric", "evidence")]
    while waiting:
        row_id, place, value = waiting.popleft()
        if isinstance(value, dict | list):
            parts = value.items() if isinstance(value, dict) else enumerate(value)
            waiting += [(row_id, shortened(f"{place}.{key}", 100), each) for key, each in parts]
        elif _is_declared(value):
            detail = f"{place} is only asserted ({_quoted(value)}); give the evidence itself, or leave it out"
            yield Failure("G3", row_id, detail)


@dataclass
class _DigestChecker:
    """Judges digests, and keeps what it found. Each file is hashed once."""

    folder: Path
    require_files: bool
    digest_of: Callable[[Path], str]
    failures: list[Failure] = field(default_factory=list)
    not_compared: list[str] = field(default_factory=list)
    files: dict[str, str | None] = field(default_factory=dict)

    def is_valid(
        self, gate: str, slot: str, value: Any, file: str | None, needed: str, row: str | None = None
    ) -> bool:
        """`needed` says who needs this digest; when nobody does, only its file can turn it red."""
        match = _DIGEST.fullmatch(value) if isinstance(value, str) else None
        digest = match[1].lower() if match else None
        if digest is None or digest in _PLACEHOLDERS:
            cause = f"is {_quoted(value)}, not 64 hex digits" if digest is None else _PLACEHOLDERS[digest]
            if needed and not (gate == "G3" and _is_declared(value)):  # That has a failure of its own.
                self._fail(gate, row, f"{slot} {'is missing' if value is None else cause}; {needed}")
            return False
        actual = self._on_disk(file) if file else None
        if actual is None:
            cause = f"{_quoted(file)} is no readable file beside the manifest" if file else "no file is named"
            self.not_compared.append(f"{slot} of {row} ({cause})" if row else f"{slot} ({cause})")
            if self.require_files:
                self._fail(gate, row, f"{slot} was not compared: {cause}")
            return not self.require_files
        if actual != digest:
            self._fail(gate, row, f"{slot} does not match {file}, whose digest is {actual}")
        return actual == digest

    def is_defined(self, metric: Metric, needed: str, row: str | None = None) -> bool:
        if _is_declared(metric.ref):
            return False
        has_ref = isinstance(metric.ref, str) and bool(metric.ref.strip())
        if needed and not has_ref:
            self._fail("G5", row, f"metric.ref does not say where the metric is defined; {needed}")
        file = metric.ref.partition("#")[0].strip() if has_ref else None
        return self.is_valid("G5", NEEDED_DIGESTS[2], metric.sha256, file, needed, row) and has_ref

    def _fail(self, gate: str, row: str | None, detail: str) -> None:
        self.failures.append(Failure(gate, row, detail))

    def _on_disk(self, name: str) -> str | None:
        path = inside(self.folder, name)
        if path is None:
            return None
        key = path.relative_to(self.folder.resolve()).as_posix()
        if key not in self.files:
            with suppress(OSError):
                self.files[key] = self.digest_of(path) if path.is_file() else None
        return self.files.get(key)


def _numbers(manifest: Manifest, checker: _DigestChecker) -> list[Number]:
    def needed(layer: str, rows: list[Row] = manifest.rows) -> str:
        names = [row.id for row in rows if _layer(row.cap) and row.cap >= layer]
        return f"give it, or lower {listed(names, 3)} below {layer}" if names else ""

    data = manifest.evidence.data
    processed = checker.is_valid(
        "G4", NEEDED_DIGESTS[0], data.processed_manifest_sha256, data.processed_manifest_path, needed("L1")
    )
    split = checker.is_valid(
        "G3", NEEDED_DIGESTS[1], data.split_file_sha256, data.split_file_path, needed("L2")
    )
    if "tensor_manifest_sha256" in data.model_fields_set:
        advice = "give the digest, or leave the key out"
        checker.is_valid(
            "G3", "tensor_manifest_sha256", data.tensor_manifest_sha256, data.tensor_manifest_path, advice
        )
    sharing = [row for row in manifest.rows if row.metric is None]
    shared = checker.is_defined(manifest.evidence.metric or Metric(), needed("L3", sharing))

    numbers = []
    for row in manifest.rows:
        defined = (
            shared if row.metric is None else checker.is_defined(row.metric, needed("L3", [row]), row.id)
        )
        supported = LAYERS[[processed, split, defined, False].index(False)]
        numbers.append(Number(row.id, row.value, _layer(row.cap), supported, list(map(read_gap, row.gap))))
    return numbers


def _quoted(value: Any) -> str:
    return repr(shortened(value, 70)) if isinstance(value, str) else shortened(json.dumps(value), 70)
