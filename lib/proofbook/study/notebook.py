"""A study's notebook as a file: its name, question, parameters and digest. Nothing is executed here."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.errors import InputError, unknown
from proofbook.base.files import field_name, read_json
from proofbook.base.places import SHIPPED, absolute
from proofbook.study.parameters import Parameter, declared_in


@dataclass(frozen=True)
class Notebook:
    path: Path
    document: dict[str, Any]

    @property
    def name(self) -> str:
        return study_name(self.path.stem)

    @cached_property
    def digest(self) -> str:
        """Of the source alone, so that saving outputs in JupyterLab changes nothing."""
        return digest_value([[cell["cell_type"], cell["source"]] for cell in self.document["cells"]])

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return declared_in(self.parameters_source)

    @property
    def parameters_source(self) -> str:
        return next((cell["source"] for cell in self.document["cells"] if has_tag(cell, "parameters")), "")

    @property
    def code(self) -> str:
        return "\n".join(cell["source"] for cell in self.document["cells"] if cell["cell_type"] == "code")

    @property
    def opening(self) -> tuple[str, str, str]:
        """The title, the question and the rest of a first cell that reads '# Title', then a paragraph."""
        first = next(iter(self.document["cells"]), None)
        text = first["source"].strip() if first and first["cell_type"] == "markdown" else ""
        match = re.fullmatch(r"# ([^\n]+)\s*(.*?)(?:\n\n(.*))?", text, re.DOTALL)
        return (match[1], " ".join(match[2].split()), match[3] or "") if match else (self.name, "", text)


def has_tag(cell: dict[str, Any], tag: str) -> bool:
    return tag in cell.get("metadata", {}).get("tags", [])


def study_name(text: str) -> str:
    """A name that is safe as a folder: `Offset_Sweep` is `offset-sweep`."""
    return re.sub(r"\W+", "_", field_name(text)).replace("_", "-").strip("-") or "study"


def read_notebook(path: Path) -> Notebook:
    document = read_json(path)
    try:
        # Values that an earlier papermill run injected would silently override the defaults.
        cells = [cell for cell in document["cells"] if not has_tag(cell, "injected-parameters")]
        document["cells"] = [
            cell | {"source": "".join(cell["source"])} for cell in cells if cell["cell_type"]
        ]
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"{path}: not a Jupyter notebook") from None
    return Notebook(path, document)


def shipped_notebooks() -> dict[str, Path]:
    return {study_name(path.stem): path for path in sorted((SHIPPED / "notebooks").glob("*.ipynb"))}


def find_notebook(study: str | Path, cwd: Path) -> Notebook:
    """A shipped study by name, or any notebook by path."""
    if str(study).lower().endswith(".ipynb"):
        return read_notebook(absolute(study, cwd))
    shipped = shipped_notebooks()
    if study_name(str(study)) not in shipped:
        raise InputError(unknown("study", str(study), shipped))
    return read_notebook(shipped[study_name(str(study))])
