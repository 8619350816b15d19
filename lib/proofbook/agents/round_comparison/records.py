"""Reads a folder of recorded runs, and the answer key that they are judged by."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from proofbook.agents.round_comparison.run_table import (
    ALIASES,
    STOPS,
    amount_of,
    end_state_of,
    name_of,
    parameters_of,
    verdict_of,
)
from proofbook.agents.traces import Trace, parse_traces, read_traces
from proofbook.base.digests import files_under
from proofbook.base.errors import InputError
from proofbook.base.files import MAX_YAML_BYTES, field_name, parse_json, read_json, read_text, read_yaml
from proofbook.base.schemas import Entry, as_list, validated

MAX_RECORDED_RUNS = 20_000

_SUFFIXES = (".json", ".yaml", ".yml")


def _text(value: object) -> object:
    return str(value) if isinstance(value, int) else value


Name = Annotated[str, BeforeValidator(lambda value: None if value is None else name_of(value))]
Texts = Annotated[list[Annotated[str, BeforeValidator(_text)]], BeforeValidator(as_list)]


class Citation(Entry):
    path: str = ""
    snippet: str = ""
    citation_scope: str | None = None


class Proposal(Entry):
    row: Name | None = None
    codes: Texts = Field(default_factory=list)
    text: str = ""
    citations: Annotated[list[Citation], BeforeValidator(as_list)] = Field(default_factory=list)
    verdict: Annotated[str | None, BeforeValidator(verdict_of)] = None


class Record(Entry):
    round: Name
    set: Name | None = None
    parameters: dict[str, Any] = Field(default_factory=dict)
    end_state: Annotated[str | None, BeforeValidator(end_state_of)] = None
    wall_seconds: Annotated[float | None, BeforeValidator(amount_of)] = None
    proposals: list[Proposal] | None = None
    trace: Any = None
    note: str = ""


class Key(Entry):
    """What a good run on one set opens, names and evaluates."""

    documents: Texts = Field(default_factory=list)
    concepts: Texts = Field(default_factory=list)
    rows: Annotated[list[Name], BeforeValidator(as_list)] = Field(default_factory=list)
    falsification: Name | None = None


@dataclass(frozen=True)
class RecordedRun:
    name: str
    record: Record
    trace: Trace | None

    @property
    def stopped(self) -> bool:
        return self.record.end_state in STOPS

    @property
    def facts(self) -> dict[str, Any]:
        """The columns that need no judge."""
        given = self.record.model_dump(include={"round", "set", "end_state", "wall_seconds"})
        return given | {"run": self.name, "parameters": parameters_of(self.record.parameters)}


def read_answer_key(path: str | Path) -> dict[str, Key]:
    return validated(dict[Name, Key], read_yaml(path), path)


def holds_records(folder: Path) -> bool:
    """Whether some file is a run, which says its `round`. A large file is a log, and is not parsed to tell."""
    files = [folder / name for name in files_under(folder) if name.lower().endswith(_SUFFIXES)]
    small = (file for file in files if file.stat().st_size <= MAX_YAML_BYTES)
    return any(
        _is_run(parse_json(read_text(file), file, allow_nan=True) if _is_json(file) else read_yaml(file))
        for file in sorted(small, key=lambda file: (_is_json(file), file.stat().st_size))
        if not _is_json(file) or '"round"' in read_text(file).casefold()
    )


def _is_json(file: Path) -> bool:
    return file.suffix.lower() == ".json"


def _is_run(data: Any) -> bool:
    return isinstance(data, dict) and "round" in map(field_name, map(str, data))


def read_recorded(folder: str | Path, answer_key: str | Path | None = None) -> list[RecordedRun]:
    """Each JSON or YAML file must be a run, a trace or the key: a run passed over flatters its round."""
    root = Path(folder)
    names = [name for name in files_under(root) if name.lower().endswith(_SUFFIXES)]
    if len(names) > 2 * MAX_RECORDED_RUNS:
        raise InputError(
            f"{folder}: over the limit of {MAX_RECORDED_RUNS:,} runs and their traces; split the folder"
        )
    runs, others, traces = [], {}, {Path(answer_key).resolve()} if answer_key else set()
    # YAML goes first: it names JSON files as its traces, which then need not be parsed a second time.
    for name in sorted(names, key=lambda name: name.lower().endswith(".json")):
        if (resolved := (file := root / name).resolve()) in traces:
            continue
        try:
            data = read_json(file) if _is_json(file) else read_yaml(file)
        except InputError as error:
            others[resolved] = error
            continue
        if not _is_run(data):
            others[resolved] = InputError(
                f"{file}: has no `round`, and is no run's trace; complete it or move it out of the folder"
            )
            continue
        record = validated(Record, {ALIASES.get(field_name(str(key)), key): data[key] for key in data}, file)
        if isinstance(record.trace, str):
            traces.add((file.parent / record.trace).resolve())
        runs.append(RecordedRun(name.rpartition(".")[0], record, _trace(record, file, root)))
    for file, complaint in others.items():
        if file not in traces:
            raise complaint
    return sorted(runs, key=lambda run: run.name)


def _trace(record: Record, file: Path, root: Path) -> Trace | None:
    if record.trace is None:
        return None
    if not isinstance(record.trace, str):
        traces = parse_traces(record.trace, file)
    elif (path := file.parent / record.trace).resolve().is_relative_to(root.resolve()):
        traces = list(read_traces(path).values())
    else:
        raise InputError(
            f"{file}: its trace is outside the folder of runs, and so outside the stamp; move it in"
        )
    if len(traces) > 1:
        raise InputError(f"{file}: its trace holds {len(traces)} samples; give each run a log of one sample")
    return traces[0]
