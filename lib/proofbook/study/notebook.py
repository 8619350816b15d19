"""A study's notebook as a file: its name, question, parameters and digest. Nothing is executed here."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.errors import InputError, unknown
from proofbook.base.files import field_name, read_json, read_text
from proofbook.base.places import LIBRARY, SHIPPED, absolute
from proofbook.study.parameters import Parameter, checked, declared_in, without_defaults

INJECTED_HEADING = "# Parameters\n"
TEXT_SUFFIXES = (".py", ".md")


@dataclass(frozen=True)
class Notebook:
    path: Path
    document: dict[str, Any]

    @property
    def name(self) -> str:
        return study_name(self.path.stem)

    @property
    def is_shipped(self) -> bool:
        return self.path.parent == SHIPPED / "notebooks"

    @property
    def language(self) -> str:
        about = self.document.get("metadata") or {}
        named = about.get("kernelspec", {}).get("language") or about.get("language_info", {}).get("name")
        named = named or about.get("jupytext", {}).get("main_language")
        return str(named or "python")

    @cached_property
    def digest(self) -> str:
        """Of the source alone, so that saving outputs in JupyterLab changes nothing."""
        return self._digest(self.parameters_source)

    @cached_property
    def digest_without_defaults(self) -> str:
        return self._digest(without_defaults(self.parameters_source) or self.parameters_source)

    def _digest(self, parameters: str) -> str:
        first = next((cell for cell in self.code_cells if has_tag(cell, "parameters")), None)
        return digest_value(
            [
                [
                    cell["cell_type"],
                    parameters if cell is first else cell["source"],
                    *(["skipped"] if has_tag(cell, "skip-execution") else []),
                ]
                for cell in self.document["cells"]
            ]
        )

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return declared_in(self.parameters_source)

    def checked(self, given: dict[str, Any]) -> dict[str, Any]:
        return checked(self.parameters, given, [cell["source"] for cell in self.code_cells])

    @property
    def parameters_source(self) -> str:
        return next((cell["source"] for cell in self.code_cells if has_tag(cell, "parameters")), "")

    @property
    def code_cells(self) -> list[dict[str, Any]]:
        return [cell for cell in self.document["cells"] if cell["cell_type"] == "code"]

    @property
    def code(self) -> str:
        return "\n".join(cell["source"] for cell in self.code_cells)

    @property
    def opening(self) -> tuple[str, str, str]:
        """The title, the question and the rest of a first cell that reads '# Title', then a paragraph."""
        first = next(iter(self.document["cells"]), None)
        text = (
            first["source"].strip()
            if first and first["cell_type"] == "markdown" and not has_tag(first, "remove-cell")
            else ""
        )
        match = re.fullmatch(r"# ([^\n]+)\s*((?![#|>*`$<!-]).*?)??(?:\n\n(.*))?", text, re.DOTALL)
        if match:
            return match[1], " ".join((match[2] or "").split()), match[3] or ""
        heading = re.search(r"^# ([^\n]+)", text, re.MULTILINE)
        return (heading[1], "", text.replace(heading[0], "", 1)) if heading else (self.name, "", text)

    def emptied(self) -> "Notebook":
        """A valid notebook with no outputs, and none of the metadata that may name a person or a machine."""
        cells = [
            {
                "id": f"cell-{index}",
                "cell_type": cell["cell_type"],
                "source": cell["source"],
                "metadata": {"tags": list(cell.get("metadata", {}).get("tags", []))},
                **({"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else {}),
                **({"attachments": cell["attachments"]} if cell.get("attachments") else {}),
            }
            for index, cell in enumerate(self.document["cells"])
        ]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        if self.language.lower() != "python":
            kernel = self.document["metadata"].get("kernelspec", kernel | {"language": self.language})
        about = {"kernelspec": kernel, "language_info": {"name": self.language}}
        return Notebook(self.path, {"cells": cells, "metadata": about, "nbformat": 4, "nbformat_minor": 5})


def has_tag(cell: dict[str, Any], tag: str) -> bool:
    """Tools differ in whether they spell a tag with a hyphen or an underscore."""
    return any(str(each).replace("_", "-") == tag for each in cell.get("metadata", {}).get("tags", []))


def study_name(text: str) -> str:
    """A name that is safe as a folder: `Offset_Sweep` is `offset-sweep`."""
    return re.sub(r"\W+", "_", field_name(text)).replace("_", "-").strip("-") or "study"


def digest_of_code(sources: Iterable[str]) -> str:
    """Of cells as a kernel receives them."""
    return digest_value([each.strip() for each in sources if each.strip()])


def read_notebook(path: Path, as_executed: bool = False) -> Notebook:
    """Unless `as_executed`, without what papermill added: its values would silently override the defaults."""
    added = () if as_executed else ("injected-parameters", "papermill-error-cell-tag")
    try:
        document = _document(path)
        document["metadata"] = {key: each for key, each in (document.get("metadata") or {}).items() if each}
        document["cells"] = [
            cell | {"source": "".join(cell["source"])}
            for cell in document["cells"]
            if cell["cell_type"] and not any(has_tag(cell, tag) for tag in added)
        ]
    except (KeyError, TypeError, AttributeError, ValueError):
        raise InputError(f"{path}: not a Jupyter notebook") from None
    return Notebook(path, document)


def _document(path: Path) -> Any:
    if path.suffix.lower() in TEXT_SUFFIXES:
        import jupytext
        from yaml import YAMLError

        try:
            document = dict(jupytext.reads(read_text(path).replace("\r\n", "\n"), fmt=path.suffix.lower()))
        except YAMLError:
            raise InputError(f"{path}: its header is not valid YAML") from None
        if not any(cell["cell_type"] == "code" for cell in document["cells"]):
            raise InputError(f"{path}: holds no code cell, so it is no notebook")
        return document
    document = read_json(path)
    if "worksheets" in document:
        import nbformat

        return dict(nbformat.convert(nbformat.reader.reads(read_text(path)), 4))
    return document


def shipped_notebooks() -> dict[str, Path]:
    return {study_name(path.stem): path for path in sorted((SHIPPED / "notebooks").glob("*.ipynb"))}


def find_notebook(study: str | Path, cwd: Path) -> Notebook:
    """A shipped study by name, or any notebook by path."""
    if str(study).lower().endswith((".ipynb", *TEXT_SUFFIXES)):
        return read_notebook(absolute(study, cwd))
    shipped = shipped_notebooks() | {path.stem: path for path in LIBRARY.glob("runs/*/*.ipynb")}
    if study_name(str(study)) not in shipped:
        raise InputError(unknown("study", str(study), shipped_notebooks()))
    return read_notebook(shipped[study_name(str(study))])
