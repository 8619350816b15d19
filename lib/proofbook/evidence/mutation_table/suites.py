"""Runs a project's tests in a fresh copy, and reads each test's result from the JUnit report."""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from proofbook.base.errors import InputError
from proofbook.base.files import read_bytes
from proofbook.base.phrases import printable, shortened
from proofbook.evidence.commands import Keeper, on_this_interpreter, remove_folder
from proofbook.evidence.mutation_table.copies import copy_project, import_roots

Result = Literal["passed", "red", "skipped"]

REPORT_SLOT = "{junit}"


@dataclass(frozen=True)
class SuiteRun:
    code: int | None  # None when it ran out of time
    results: dict[str, Result]
    last_words: str

    @property
    def red(self) -> set[str]:
        return {test for test, result in self.results.items() if result == "red"}

    @property
    def ran(self) -> set[str]:
        return {test for test, result in self.results.items() if result != "skipped"}


def command_words(command: str | Sequence[str] | None) -> list[str]:
    try:
        words = shlex.split(command, posix=os.name == "posix") if isinstance(command, str) else command
    except ValueError as error:
        raise InputError(f"command: {error}; give it as a list of arguments") from None
    return on_this_interpreter(words or ["pytest"])


class Suite:
    """The project is read once, so an edit made while the table runs cannot reach half of it."""

    def __init__(
        self,
        keeper: Keeper,
        repo: Path,
        files: Sequence[str],
        targets: Sequence[str],
        command: Sequence[str],
        seconds: float,
    ) -> None:
        self._keeper, self._repo, self._command, self._seconds = keeper, repo.resolve(), command, seconds
        self._files = set(files)
        self._roots = import_roots(repo, targets)
        self._test_holder = cache(self._holder)
        self.original = keeper.scratch / "original"
        copy_project(repo, files, self.original)

    def run(self, tests: Sequence[str], edits: Mapping[str, bytes] | None = None) -> SuiteRun:
        """`tests` are added to the command, and `edits` gives the new bytes of files."""
        folder = Path(tempfile.mkdtemp(prefix="", dir=self._keeper.scratch))
        copy, report = folder / "copy" / self._repo.name, folder / "junit.xml"
        try:
            shutil.copytree(self.original, copy, symlinks=True, copy_function=shutil.copy)
            for name, content in (edits or {}).items():
                (copy / name).unlink()  # It may be read-only.
                (copy / name).write_bytes(content)
                shutil.copymode(self.original / name, copy / name)
            (folder / "tmp").mkdir()
            command, options = self._arguments(tests, copy, report)
            settings = {
                "PYTHONPATH": os.pathsep.join(self._python_path(copy)),
                "PYTEST_ADDOPTS": f"{os.environ.get('PYTEST_ADDOPTS', '')} {shlex.join(options)}",
                "GIT_CEILING_DIRECTORIES": str(folder),
                "PWD": str(copy),
            } | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder / "tmp"))
            ended = self._keeper.run(command, copy, self._seconds, settings, with_errors=True)
            words = _last_words(ended.output.decode(errors="replace").replace(str(copy), "."))
            return SuiteRun(ended.code, self._results(report, copy), words)
        finally:
            remove_folder(folder)

    def _arguments(self, tests: Sequence[str], copy: Path, report: Path) -> tuple[list[str], list[str]]:
        """The command, and the options that must reach pytest through the environment instead."""
        program, *rest = (self._in_copy(word, copy) for word in [*self._command, *tests])
        if os.path.dirname(program) and not (copy / program).exists():  # noqa: PTH120 (Path drops "./")
            # An environment, such as .venv, is not copied.
            program = str(
                next((at / program for at in (self._repo, Path.cwd()) if (at / program).exists()), program)
            )
        command = [program, *(word.replace(REPORT_SLOT, str(report)) for word in rest)]
        if any(REPORT_SLOT in word for word in rest):
            return command, []
        # A project's own -x would hide the other witnesses, and full tracebacks can double a red run's time.
        options = [f"--junitxml={report}", "--maxfail=0", "--tb=line"]
        is_pytest = any(Path(word).name in ("pytest", "pytest.exe") for word in command)
        return (command + options, []) if is_pytest else (command, options)

    def _in_copy(self, word: str, copy: Path) -> str:
        """An absolute path into the project, as the same path in the copy."""
        path = Path(word)
        if path.is_absolute():
            # Not the last part: an environment's python is a link out of the project.
            real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
            if real.is_relative_to(self._repo):
                moved = copy / real.relative_to(self._repo)
                return str(moved) if Path(str(moved).partition("::")[0]).exists() else word
        return word

    def _python_path(self, copy: Path) -> list[str]:
        inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        return [str(copy / root) for root in self._roots] + [self._in_copy(each, copy) for each in inherited]

    def _results(self, report: Path, copy: Path) -> dict[str, Result]:
        try:
            cases = ElementTree.fromstring(read_bytes(report)).iter("testcase")
        except (InputError, ElementTree.ParseError):
            return {}
        results: dict[str, Result] = {}
        for case in cases:
            name = case.get("name", "").replace(str(copy), ".")
            test = "::".join(filter(None, [self._test_holder(case.get("classname", "")), name]))
            marks = {child.tag for child in case}
            # A test that fails and then errs in its teardown is reported twice.
            if marks & {"failure", "error"} or results.get(test) == "red":
                results[test] = "red"
            elif name:
                results[test] = "skipped" if "skipped" in marks else "passed"
        return results

    def _holder(self, classname: str) -> str:
        """`tests.test_a.TestB` as pytest would be asked for it: `tests/test_a.py::TestB`."""
        parts = classname.split(".")
        for count in range(len(parts), 0, -1):
            if (file := "/".join(parts[:count]) + ".py") in self._files:
                return "::".join([file, *parts[count:]])
        return classname


def _last_words(output: str) -> str:
    lines = [line for line in output.splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"Error\b|error:|^ERROR:", line)]
    return printable(shortened((errors or lines or ["no output"])[-1].strip("= "), 200))
