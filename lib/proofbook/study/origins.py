"""Gathers what a run is made from, and turns it into a stamp."""

import json
import os
import uuid
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from proofbook.base.formats import timestamp
from proofbook.base.git import checkout_state
from proofbook.base.places import EXAMPLES, SHIPPED, absolute, public_name
from proofbook.base.uses import Kind
from proofbook.study import software
from proofbook.study.inputs import Input, Origin
from proofbook.study.parameters import Parameter
from proofbook.study.redaction import Redactor
from proofbook.study.stamp import Stamp, Whereabouts

_BRIEF = "PROOFBOOK_BRIEF"


@dataclass(frozen=True)
class Brief:
    """What `proofbook run` tells the study in its kernel."""

    notebook: str
    notebook_digest: str
    parameters_source: str
    build_in: str
    verifying: bool

    def environment(self) -> dict[str, str]:
        return {_BRIEF: json.dumps(asdict(self))}

    @classmethod
    def take(cls) -> "Brief | None":
        """Taken out of the environment, so that a command which the study starts does not obey it too."""
        text = os.environ.pop(_BRIEF, None)
        return cls(**json.loads(text)) if text else None


@dataclass
class Origins:
    study: str
    cwd: Path
    declared: Mapping[str, Parameter]
    parameters: dict[str, Any]
    inputs: dict[tuple[str, Path], Input] = field(default_factory=dict)
    example: bool = False
    verifying: bool = False
    pinned: dict[str, Any] = field(default_factory=dict)
    never_reused: str | None = None
    started: str = field(default_factory=timestamp)

    def add(self, role: str, path: Path, kind: Kind, **details: Any) -> Input:
        """Records the input at an absolute path, measuring it unless `details` has its digest."""
        name = public_name(path, self.cwd)
        origin: Origin = "relative" if absolute(name, self.cwd) == path else "outside"
        if path.parent == SHIPPED / "notebooks" or (self.example and path.is_relative_to(EXAMPLES)):
            name, origin = public_name(path, SHIPPED), "shipped"
        record = Input(role, name, origin, kind, **details)
        record = record if record.digest else record.measured(path)
        self.inputs[role + (" listing" if kind == "listing" else ""), path] = record
        return record

    def redactor(self) -> Redactor:
        return Redactor(self.cwd, self.parameters, [path for _, path in self.inputs])

    def stamp(self, namespace: Mapping[str, Any] | None = None) -> Stamp:
        """Given the notebook's namespace, the modules and packages that it imported are recorded too."""
        modules = software.own_modules() if namespace else {}
        covered = {path / name for (_, path), each in self.inputs.items() for name in ["", *each.members]}
        for path in sorted(modules.keys() - covered):
            self.add("code", path, "file")
        stamp = Stamp(
            study=self.study,
            parameters=self.redactor()(self.parameters),
            changed=[name for name, each in self.declared.items() if self.parameters[name] != each.default],
            inputs=list(self.inputs.values()),
            library=software.library_digest(),
            versions=software.versions([namespace or {}, *map(vars, modules.values())]),
            git=checkout_state(self.cwd),
            example=self.example,
            never_reused=self.never_reused,
            invocation=str(uuid.uuid4()),
            started=self.started,
            finished=timestamp(),
        )
        Whereabouts(str(self.cwd), self.parameters, [str(path) for _, path in self.inputs]).remember(stamp)
        return stamp
