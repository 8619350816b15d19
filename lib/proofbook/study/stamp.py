"""`provenance.json`: an unsigned in-toto Statement v1 with a SLSA provenance v1 predicate."""

import re
import shlex
from dataclasses import dataclass, field, replace
from json import dumps
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.errors import InputError
from proofbook.base.files import read_json
from proofbook.base.formats import check_format
from proofbook.study.inputs import STAMP, Input

FORMAT = 2

# The fields that stand under `internalParameters`, by their names there.
_INTERNAL = {
    "format": "format",
    "id": "id",
    "notebookSource": "source",
    "changed": "changed",
    "repeat": "repeat",
    "command": "command",
    "ranIn": "ran_in",
    "cwd": "cwd",
    "kernel": "kernel",
    "environment": "environment",
    "unseen": "unseen",
    "git": "git",
    "example": "example",
    "neverReused": "never_reused",
}


@dataclass(frozen=True)
class Stamp:
    study: str
    parameters: dict[str, Any]
    changed: list[str]  # the parameters that differ from their defaults
    inputs: list[Input]  # the notebook among them, when it could be seen
    library: str
    versions: dict[str, str | None]
    git: dict[str, str | bool] | None
    example: bool
    never_reused: str | None  # the reason
    invocation: str
    started: str
    finished: str
    id: str
    source: str  # a digest of the notebook's source, or under papermill of the cells that ran
    format: int = FORMAT
    repeat: dict[str, Any] = field(default_factory=dict)  # the parameters to give, to make the run again
    command: str = ""  # that gives them
    ran_in: str = "proofbook"  # or "JupyterLab" or "papermill"
    cwd: str = "."  # the notebook's working directory, from where the command is typed
    kernel: str | None = None  # where it is not proofbook's own
    environment: list[str] = field(default_factory=list)  # the variables that the user's code read
    unseen: list[str] = field(default_factory=list)  # what the run used and the stamp could not see inside
    outputs: dict[str, str | None] = field(default_factory=dict)

    @property
    def notebook(self) -> Input | None:
        return next((each for each in self.inputs if each.kind == "notebook"), None)

    @property
    def code_digest(self) -> str:
        return digest_value([self.study, self.library, self.source])

    @property
    def inputs_digest(self) -> str:
        return digest_value(
            [
                [each.role, each.name, each.digest, *([each.history] if each.history else [])]
                for each in self.inputs
                if each.kind != "notebook"
            ]
        )

    def statement(self) -> dict[str, Any]:
        library = {"name": "proofbook", "digest": {"sha256": self.library}}
        return {
            "_type": "https://in-toto.io/Statement/v1",
            "subject": [
                {"name": name, "digest": {"sha256": digest}} for name, digest in self.outputs.items()
            ],
            "predicateType": "https://slsa.dev/provenance/v1",
            "predicate": {
                "buildDefinition": {
                    "buildType": f"urn:proofbook:run:{self.format}",
                    "externalParameters": {"study": self.study, "parameters": self.parameters},
                    "internalParameters": {key: getattr(self, name) for key, name in _INTERNAL.items()},
                    "resolvedDependencies": [library, *map(_descriptor, self.inputs)],
                },
                "runDetails": {
                    "builder": {"id": "urn:proofbook", "version": self.versions},
                    "metadata": {
                        "invocationId": self.invocation,
                        "startedOn": self.started,
                        "finishedOn": self.finished,
                    },
                },
            },
        }


def _descriptor(record: Input) -> dict[str, Any]:
    notes = {key: value for key, value in vars(record).items() if value and key not in ("name", "digest")}
    if record.digest is None:
        return {"name": record.name, "uri": "urn:proofbook:missing", "annotations": notes}
    algorithm = "gitCommit" if record.kind == "commit" else "sha256"
    return {"name": record.name, "digest": {algorithm: record.digest}, "annotations": notes}


def parse_stamp(statement: Any, source: str | Path) -> Stamp:
    try:
        definition, details = statement["predicate"]["buildDefinition"], statement["predicate"]["runDetails"]
        internal, metadata = definition["internalParameters"], details["metadata"]
        check_format(internal["format"], FORMAT, source)
        library, *inputs = definition["resolvedDependencies"]
        stamp = Stamp(
            **definition["externalParameters"],
            **{_INTERNAL[key]: value for key, value in internal.items()},
            inputs=[
                Input(
                    name=each["name"],
                    digest=next(iter(each.get("digest", {}).values()), None),
                    **each["annotations"],
                )
                for each in inputs
            ],
            library=library["digest"]["sha256"],
            versions=details["builder"]["version"],
            invocation=metadata["invocationId"],
            started=metadata["startedOn"],
            finished=metadata["finishedOn"],
            outputs={each["name"]: each["digest"]["sha256"] for each in statement["subject"]},
        )
        return _from_format_1(stamp) if stamp.format == 1 else stamp
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(f"{source}: not a proofbook stamp") from None


def _from_format_1(stamp: Stamp) -> Stamp:
    """It stored no command, and a `*` in its patterns also matched `/`."""
    repeat = {name: stamp.parameters[name] for name in stamp.changed}
    own = stamp.notebook and stamp.notebook.origin != "shipped" and stamp.notebook.name
    words = ["proofbook", "run", own or stamp.study]
    for name, value in repeat.items():
        words += ["-p", name, value if isinstance(value, str) else dumps(value, ensure_ascii=False)]

    def as_glob(pattern: str) -> str:
        return re.sub(r"\*+", "{*,*/**/*}", re.sub(r"[{}\\]", r"\\\g<0>", pattern))

    inputs = [replace(each, patterns=list(map(as_glob, each.patterns))) for each in stamp.inputs]
    return replace(stamp, repeat=repeat, command=shlex.join(words), inputs=inputs)


def read_stamp(folder: Path) -> Stamp:
    if not (folder / STAMP).is_file():
        raise InputError(f"{folder}: not a run folder, since it has no {STAMP}")
    return parse_stamp(read_json(folder / STAMP), folder / STAMP)
