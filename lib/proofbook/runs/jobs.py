"""A run that is still to be made."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.errors import InputError
from proofbook.base.secrets import said_in, secret_values, unread_secrets
from proofbook.study.notebook import Notebook
from proofbook.study.parameters import not_default, recorded
from proofbook.study.redaction import Redactor

RUNNING = "PROOFBOOK_RUNNING"

_OWN_IMPORTS = re.compile(r"^from (proofbook[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_USES_PYPLOT = re.compile(r"pyplot|seaborn|\.plot\b")
_STARTS_A_RUN = re.compile(r"proofbook\W+(run|batch)\b|\.run(_batch)?\(")


@dataclass(frozen=True)
class Job:
    """Every path is absolute, so that any process which sees the same files can make it."""

    notebook: Notebook
    given: dict[str, Any]  # checked, by their declared names
    root: Path  # where the command was typed
    outputs: Path  # the run goes to <outputs>/<study>/<id>
    exact: Path | None = None  # or exactly here
    force: bool = False
    quiet: bool = False
    verifying: bool = False
    kernel: str | None = None
    cwd: Path | None = None  # where the notebook runs, if not in `root`
    timeout: float | None = None
    log_output: bool = False
    reuse: bool | None = None  # by default only a shipped study's runs are reused

    def __post_init__(self) -> None:
        if self.cwd and not self.cwd.is_dir():
            raise InputError(f"cwd: no such folder: {self.cwd}")
        if self.timeout is not None and not self.timeout > 0:
            raise InputError("timeout must be a number of seconds above 0")
        if str(self.notebook.path.resolve()) in self._callers:
            raise InputError(
                f"{self.notebook.path.name} would run itself without end; start it from another notebook or a shell"
            )

    @property
    def _callers(self) -> list[str]:
        opened = os.environ.get("JPY_SESSION_NAME")
        by_hand = [str(Path(opened).resolve())] if opened and _STARTS_A_RUN.search(self.notebook.code) else []
        return [*os.environ.get(RUNNING, "").split("\n"), *by_hand]

    @property
    def running(self) -> dict[str, str]:
        """For the kernel's environment, so that a run which it starts knows its callers."""
        return {RUNNING: f"{os.environ.get(RUNNING, '')}\n{self.notebook.path.resolve()}".strip()}

    @property
    def parameters(self) -> dict[str, Any]:
        """Defaults included."""
        return recorded(self.notebook.parameters, self.given)

    @property
    def key(self) -> str:
        """The same for every attempt at one notebook with one set of parameters."""
        others = [self.kernel, str(self.cwd)] if self.kernel or self.cwd else []
        return digest_value([str(self.notebook.path), self.parameters, str(self.root), *others])

    @property
    def changed(self) -> dict[str, Any]:
        """The parameters that differ from their defaults, without this machine's paths or any secret."""
        values = not_default(self.notebook.parameters, self.parameters)
        return dict(self.redactor()(values)) if values else {}

    @property
    def label(self) -> str:
        return " ".join([self.notebook.name, *(f"{name}={value}" for name, value in self.changed.items())])

    @property
    def modules(self) -> list[str]:
        """What the notebook takes from proofbook and matplotlib, which a launcher may import ahead of it."""
        imports = _OWN_IMPORTS.findall(self.notebook.code)
        names = [f"{package}:{name}" for package, names in imports for name in re.findall(r"\w+", names)]
        names += ["matplotlib.pyplot"] if _USES_PYPLOT.search(self.notebook.code) and not names else []
        return names + [
            f"proofbook:{name}" for name in sorted(set(re.findall(r"\bpb\.(\w+)", self.notebook.code)))
        ]

    def redactor(self) -> Redactor:
        """From what is known without a kernel."""
        said = said_in(self.notebook.code)
        secrets = secret_values(self.parameters, {}, said) | unread_secrets(os.environ, said)
        known = [self.notebook.path, self.outputs, *filter(None, [self.cwd])]
        return Redactor(self.root, self.parameters, known, secrets, self.cwd)
