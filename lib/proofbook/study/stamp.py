"""`provenance.json`: an unsigned in-toto Statement v1 with a SLSA provenance v1 predicate."""

import json
import shlex
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.errors import InputError
from proofbook.base.files import read_json
from proofbook.base.formats import check_format
from proofbook.base.places import cache_file
from proofbook.study.inputs import Input

FORMAT = 1
STAMP = "provenance.json"
UNSEEN = "not seen: the run was not started by `proofbook run`"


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
    outputs: dict[str, str | None] = field(default_factory=dict)

    @property
    def notebook(self) -> Input | None:
        return next((each for each in self.inputs if each.kind == "notebook"), None)

    @property
    def code_digest(self) -> str:
        return digest_value([self.study, self.library, self.notebook and self.notebook.digest])

    @property
    def inputs_digest(self) -> str:
        return digest_value(
            [[each.role, each.name, each.digest] for each in self.inputs if each.kind != "notebook"]
        )

    @property
    def id(self) -> str:
        return digest_value([self.code_digest, self.parameters, self.inputs_digest])[:12]

    @property
    def command(self) -> str:
        """The command that repeats the run."""
        own = self.notebook and self.notebook.origin != "shipped" and self.notebook.name
        words = ["proofbook", "run", own or self.study]
        for name in self.changed:
            value = self.parameters[name]
            words += ["-p", name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)]
        return shlex.join(words)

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
                    "buildType": f"urn:proofbook:run:{FORMAT}",
                    "externalParameters": {"study": self.study, "parameters": self.parameters},
                    "internalParameters": {
                        "format": FORMAT,
                        "id": self.id,
                        "notebookSource": self.notebook.digest if self.notebook else UNSEEN,
                        "changed": self.changed,
                        "git": self.git,
                        "example": self.example,
                        "neverReused": self.never_reused,
                    },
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
    notes = {key: value for key, value in asdict(record).items() if value and key not in ("name", "digest")}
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
        return Stamp(
            **definition["externalParameters"],
            changed=internal["changed"],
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
            git=internal["git"],
            example=internal["example"],
            never_reused=internal["neverReused"],
            invocation=metadata["invocationId"],
            started=metadata["startedOn"],
            finished=metadata["finishedOn"],
            outputs={each["name"]: each["digest"]["sha256"] for each in statement["subject"]},
        )
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(f"{source}: not a proofbook stamp") from None


def read_stamp(folder: Path) -> Stamp:
    if not (folder / STAMP).is_file():
        raise InputError(f"{folder}: not a run folder, since it has no {STAMP}")
    return parse_stamp(read_json(folder / STAMP), folder / STAMP)


@dataclass(frozen=True)
class Whereabouts:
    """The paths that a stamp leaves out. They are kept in the user's cache, never in the run."""

    cwd: str
    parameters: dict[str, Any]
    paths: list[str]  # one for each of the stamp's inputs

    def remember(self, stamp: Stamp) -> None:
        self._file(stamp).write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def recall(cls, stamp: Stamp) -> "Whereabouts | None":
        try:
            return cls(**json.loads(cls._file(stamp).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    @staticmethod
    def _file(stamp: Stamp) -> Path:
        return cache_file("whereabouts", digest_value(stamp.invocation))
