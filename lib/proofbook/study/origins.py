"""Gathers what a run is made from, declared or observed, and turns it into a stamp."""

import os
import re
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.formats import timestamp
from proofbook.base.git import checkout_state
from proofbook.base.observing import Reading, Seen, unobserved
from proofbook.base.places import EXAMPLES, LIBRARY, SHIPPED, absolute, public_name
from proofbook.base.secrets import MASK, secret_values, unread_secrets
from proofbook.base.sources import as_prefix
from proofbook.base.uses import Kind
from proofbook.study import observed, repeating, software
from proofbook.study.context import RunContext
from proofbook.study.given import packed
from proofbook.study.inputs import Input, Origin, history_of
from proofbook.study.locations import InputLocations, private_digest
from proofbook.study.notebook import shipped_notebooks, study_name
from proofbook.study.parameters import Parameter, as_json, declared_in, not_default, recorded
from proofbook.study.redaction import Redactor, each_text
from proofbook.study.stamp import Stamp

# A kernel sets these for itself, so they say nothing of the shell that later verifies.
_KERNEL_VARIABLES = re.compile(
    r"(JPY|PROOFBOOK)_\w+|IPYTHONDIR|TERM|CLICOLOR|FORCE_COLOR|PAGER|MPLBACKEND|PATH|PWD"
)


@dataclass
class Origins:
    study: str
    root: Path  # names are relative to this
    cwd: Path
    ran_in: str = "proofbook"
    kernel: str | None = None
    source: str = ""
    declared: Mapping[str, Parameter] = field(default_factory=dict)
    given: dict[str, Any] = field(default_factory=dict)
    pinned: dict[str, Any] = field(default_factory=dict)
    said: Mapping[str, bool] = field(default_factory=dict)
    inputs: dict[tuple[str, str, Path], Input] = field(default_factory=dict)
    other_paths: list[Path] = field(default_factory=list)  # no inputs, but as private
    environment: list[str] = field(default_factory=list)
    variables: dict[str, str | None] = field(default_factory=dict)  # private digests of those set outside
    secret_variables: list[str] = field(default_factory=list)
    secrets: set[str] = field(default_factory=set)
    unseen: set[str] = field(default_factory=set)
    versions: dict[str, str | None] = field(default_factory=dict)
    example: bool = False
    verifying: bool = False
    never_reused: str | None = None
    started: str = field(default_factory=timestamp)
    _redactor: tuple[tuple[int, int], Redactor] | None = None

    @classmethod
    def told(cls, context: RunContext, study: str, cwd: Path) -> "Origins":
        origins = cls(study, Path(context.root), cwd, kernel=context.kernel, source=context.notebook_digest)
        origins.declared, origins.given = declared_in(context.parameters_source), context.given
        origins.said, origins.verifying = context.said, context.verifying
        origins.add("notebook", Path(context.notebook), "notebook", digest=context.notebook_digest)
        return origins

    @property
    def parameters(self) -> dict[str, Any]:
        return recorded(self.declared, self.given)

    @property
    def changed(self) -> list[str]:
        differing = not_default(self.declared, self.given)
        return [name for name in self.parameters if name in differing]

    def public(self, text: str) -> str:
        """For text that is about to be shortened or wrapped, after which a path or secret could not be known."""
        state = len(self.inputs), len(self.given)
        if not self._redactor or self._redactor[0] != state:
            with unobserved():
                self.secrets |= unread_secrets({**os.environ}, self.said)
                self._redactor = state, self.redactor()
        return self._redactor[1].text(text)

    def add(self, role: str, path: Path, kind: Kind, **details: Any) -> None:
        """Records the input at an absolute path, measuring it unless `details` has its digest."""
        name = public_name(path, self.root)
        origin: Origin = "relative" if absolute(name, self.root) == path else "outside"
        if path.parent == SHIPPED / "notebooks" or (self.example and path.is_relative_to(EXAMPLES)):
            name, origin = public_name(path, SHIPPED), "shipped"
        elif kind == "notebook" and path.is_relative_to(LIBRARY):
            name, origin = public_name(path, LIBRARY), "shipped"
        record = Input(role, name, origin, kind, links=kind in ("folder", "listing"), **details)
        if earlier := self.inputs.get((role, kind, path)):
            is_whole = kind == "folder" and not (earlier.patterns and record.patterns)
            patterns = [] if is_whole else list(dict.fromkeys(earlier.patterns + record.patterns))
            record = replace(record, patterns=patterns, members=earlier.members | record.members)
        with unobserved():
            if kind == "commit":
                record = replace(record, history=history_of(path))
            self.inputs[role, kind, path] = record if "digest" in details else record.measured(path)

    def observe(self, seen: Seen, files: Mapping[str, Reading]) -> None:
        """Adds what no declared input covers. A declared file gets the digest that it had when it was read."""
        only_named = self._overridden_files() - seen.read.keys()
        left = {path: each for path, each in files.items() if path not in only_named}
        for key, record in list(self.inputs.items()):
            self.inputs[key] = observed.as_read(record, key[2], files, left)
        whole = [
            path for (_, kind, path), each in self.inputs.items() if kind == "folder" and not each.patterns
        ]
        for each in [
            *observed.files_read(seen, left, self.root),
            *observed.folders_listed(seen, whole, self.root),
        ]:
            self.add(each.role, each.path, each.kind, **each.details)
        written = [path for path in seen.written if not path.startswith(as_prefix(self.root))]
        in_variables = [text for text in seen.environment.values() if text and _is_a_path(text)]
        self.other_paths = list(map(Path, written[: observed.MOST_SINGLE_FILES] + in_variables))
        self.secrets |= unread_secrets({**os.environ}, self.said) | secret_values(
            {}, seen.environment, self.said
        )
        self.environment, self.unseen = sorted(seen.environment), self.unseen | seen.unseen
        outer = {
            name: each
            for name, each in seen.environment.items()
            if name not in seen.environment_set and not _KERNEL_VARIABLES.fullmatch(name)
        }
        self.variables = {name: private_digest(each) for name, each in outer.items()}
        self.secret_variables = [name for name, each in outer.items() if each in self.secrets]
        self.versions = software.versions()

    def resume(self, stamp: Stamp, seen: InputLocations) -> None:
        """Takes up the inputs of a run that is stamped already."""
        for record, path in zip(stamp.inputs, seen.paths, strict=True):
            self.inputs.setdefault((record.role, record.kind, Path(path)), record)
        self.variables, self.secret_variables = seen.environment, seen.secret_variables

    def redactor(self, *paths: Path) -> Redactor:
        outside = [path for _, _, path in self.inputs] + self.other_paths
        return Redactor(
            self.root, self.parameters, [*outside, self.cwd, *paths], self._all_secrets(), self.cwd
        )

    def stamp(self, answer: Any) -> Stamp:
        """`answer` stands for the results, so that no run takes the id of one that came out otherwise."""
        redact, values = self.redactor(), self.parameters
        public = redact(values)
        # Two paths may share a public name, and all secrets share one mask.
        hidden = {
            name: each for name, each in Redactor(self.root)(values).items() if each != public.get(name)
        }
        stamp = Stamp(
            study=self.study,
            parameters=public,
            changed=self.changed,
            inputs=[_public(each, redact) for each in self.inputs.values()],
            library=software.library_digest(),
            versions=self.versions,
            git=checkout_state(self.root),
            example=self.example,
            never_reused=self.never_reused,
            invocation=str(uuid.uuid4()),
            started=self.started,
            finished=timestamp(),
            id="",
            source=self.source,
            ran_in=self.ran_in,
            cwd=public_name(self.cwd, self.root),
            kernel=self.kernel,
            environment=self.environment,
            unseen=sorted(self.unseen),
        )
        facts = [
            stamp.code_digest,
            public,
            private_digest(hidden or None),
            stamp.inputs_digest,
            stamp.kernel,
            answer,
        ]
        return self.with_command(replace(stamp, id=digest_value(facts)[:12]))

    def with_command(self, stamp: Stamp, folder: Path | None = None, typed_in: Path | None = None) -> Stamp:
        """Also notes in the cache where the inputs are, which the command may ask for."""
        redact = self.redactor()
        # The defaults of a notebook that ran in JupyterLab may not be the ones that get saved.
        every = stamp.notebook and stamp.notebook.any_defaults
        names = [
            name for name in self.given if name in stamp.changed or (every and stamp.parameters[name] != MASK)
        ]
        values = {name: self.given[name] for name in names} | as_json(self._pins())
        public = redact(values)
        unmasked = each_text(values, redact.masked)
        moved = any(each.origin == "outside" for each in stamp.inputs) or not self.cwd.is_relative_to(
            self.root
        )
        cwd = public_name(self.cwd, typed_in or self.root)
        command = repeating.command(
            _what_to_run(stamp),
            public,
            self.declared,
            cwd=None if cwd == "." else cwd,
            kernel=self.kernel,
            inputs_of=stamp.id if moved else None,
        )
        stamp = replace(stamp, repeat=packed(public), command=command)
        InputLocations(
            str(self.root),
            packed(unmasked),
            [str(path) for _, _, path in self.inputs],
            packed(public),
            self.variables,
            self.secret_variables,
            str(folder or ""),
            str(self.cwd),
            {str(private_digest(each)): len(each) for each in self.secrets} if folder else {},
        ).remember(stamp)
        return stamp

    def _overridden_files(self) -> set[str]:
        """A default that was overridden is still a string in the code, but names no input."""

        def paths(values: Iterable[Any]) -> set[str]:
            return {os.path.normpath(self.cwd / each) for each in values if isinstance(each, str)}

        return paths(self.declared[name].default for name in self.changed if name in self.declared) - paths(
            self.parameters.values()
        )

    def _all_secrets(self) -> set[str]:
        unused = {name: each.default for name, each in self.declared.items() if each.is_literal}
        return self.secrets | secret_values(unused, {}, self.said) | secret_values(self.given, {}, self.said)

    def _pins(self) -> dict[str, Any]:
        """A repeat must measure the same commit, wherever the branch has gone since."""
        values = self.parameters
        pins: dict[str, Any] = {}
        for record in self.inputs.values():
            if record.kind == "commit" and record.origin != "shipped" and not self.example:
                names = [
                    name
                    for name in (record.role, "revision", *(values if record.revision else ()))
                    if name in values
                    and values[name] == record.revision
                    and (record.revision or name == "revision")
                ]
                pins |= dict.fromkeys(names[:1], record.digest)
        return pins | {name: value for name, value in self.pinned.items() if name in values}


def _is_a_path(text: str) -> bool:
    return Path(text).is_absolute() and os.path.lexists(text)


def _what_to_run(stamp: Stamp) -> str:
    if not stamp.notebook:
        return stamp.study if stamp.study in shipped_notebooks() else "NOTEBOOK.ipynb"
    return (
        study_name(Path(stamp.notebook.name).stem)
        if stamp.notebook.origin == "shipped"
        else stamp.notebook.name
    )


def _public(record: Input, redact: Redactor) -> Input:
    """A name can spell a path too. A folder's digest holds without the names of its files."""
    names = "\n".join(record.members)
    members = record.members if record.kind == "files" or redact.text(names) == names else {}
    return replace(
        record, name=redact.text(record.name) if record.origin == "outside" else record.name, members=members
    )
