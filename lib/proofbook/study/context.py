"""What `proofbook run` tells its kernel."""

import json
import os
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_VARIABLE = "PROOFBOOK_RUN"


@dataclass(frozen=True)
class RunContext:
    notebook: str
    notebook_digest: str
    parameters_source: str
    given: dict[str, Any]
    said: dict[str, bool]  # which names the notebook calls secret, and which not
    root: str
    cwd: str
    scratch: str
    kernel: str | None
    verifying: bool

    @property
    def built(self) -> Path:
        """Where the run folder is written, before it is put in place."""
        return Path(self.scratch, "run")

    @property
    def handed_over(self) -> Path:
        return Path(self.scratch, "origins.pickle")

    def note_variable(self, name: str, value: str) -> None:
        """At once, so that a secret which the notebook sets is masked even if its kernel is killed."""
        with Path(self.scratch, "variables").open("a", encoding="utf-8") as file:
            print(json.dumps([name, value]), file=file)

    def variables_set(self) -> list[list[str]]:
        file = Path(self.scratch, "variables")
        return (
            list(map(json.loads, file.read_text(encoding="utf-8").split("\n")[:-1])) if file.exists() else []
        )

    def environment(self) -> dict[str, str]:
        """Through a file, since parameters may be secret, or longer than a variable can be."""
        file = Path(self.scratch, "context.pickle")
        file.write_bytes(pickle.dumps(self))
        return {_VARIABLE: str(file)}

    @classmethod
    def take(cls) -> "RunContext | None":
        """Taken out of the environment, so that a command which the study starts does not obey it too."""
        file = os.environ.pop(_VARIABLE, None)
        return pickle.loads(Path(file).read_bytes()) if file else None
