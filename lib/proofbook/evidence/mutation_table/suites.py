"""Runs a project's tests in a fresh copy, and reads each test's result from the JUnit report."""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from proofbook.base.phrases import printable, shortened, uncoloured
from proofbook.base.supervisor import remove_folder
from proofbook.evidence.commands import Commands
from proofbook.evidence.mutation_table.command_lines import Command, missing_dependency
from proofbook.evidence.mutation_table.copies import copy_project, import_roots
from proofbook.evidence.mutation_table.junit import Result, read_results
from proofbook.evidence.mutation_table.node_packages import NODE_MODULES, link_packages, package_links

REPORT_SLOT = "{junit}"

# Where jest-junit, mocha-junit-reporter, Playwright and gotestsum look for the path of their report.
_REPORT_SETTINGS = (
    "JEST_JUNIT_OUTPUT_FILE",
    "MOCHA_FILE",
    "PLAYWRIGHT_JUNIT_OUTPUT_FILE",
    "GOTESTSUM_JUNITFILE",
)


@dataclass(frozen=True)
class SuiteRun:
    code: int | None  # None when it ran out of time
    results: dict[str, Result]
    last_words: str
    advice: str | None  # when something that the tests need is not installed

    @property
    def red(self) -> set[str]:
        return {test for test, result in self.results.items() if result == "red"}

    @property
    def ran(self) -> set[str]:
        return {test for test, result in self.results.items() if result != "skipped"}


class Suite:
    """The project is read once, so an edit made while the table runs cannot reach half of it."""

    def __init__(
        self,
        commands: Commands,
        repo: Path,
        files: Sequence[str],
        targets: Sequence[str],
        command: Command,
        seconds: float,
    ) -> None:
        self._commands, self._repo, self._command, self._seconds = commands, repo.resolve(), command, seconds
        self._files = set(files)
        self._roots = import_roots(repo, targets)
        self._packages = package_links(self._repo, files)
        self.original = commands.scratch / "original"
        copy_project(repo, files, self.original)

    def run(self, tests: Sequence[str], edits: Mapping[str, bytes] | None = None) -> SuiteRun:
        """`tests` are added to the command, and `edits` gives the new bytes of files."""
        folder = Path(tempfile.mkdtemp(prefix="", dir=self._commands.scratch))
        copy, report = folder / "copy" / self._repo.name, folder / "junit.xml"
        try:
            shutil.copytree(self.original, copy, symlinks=True, copy_function=shutil.copy)
            for name, content in (edits or {}).items():
                (copy / name).unlink()  # It may be read-only.
                (copy / name).write_bytes(content)
                shutil.copymode(self.original / name, copy / name)
            link_packages(self._packages, copy)
            (folder / "tmp").mkdir()
            command, options = self._arguments(tests, copy, report)
            settings = self._settings(folder, copy, report, options)
            ended = self._commands.run(command, copy, self._seconds, settings, with_errors=True)
            output = ended.output.decode(errors="replace").replace(str(copy), ".")
            return SuiteRun(
                ended.code,
                read_results(report, copy, self._files),
                _last_words(output),
                missing_dependency(output, self._command, self._repo) if ended.code else None,
            )
        finally:
            remove_folder(folder)

    def _arguments(self, tests: Sequence[str], copy: Path, report: Path) -> tuple[list[str], list[str]]:
        """The command, and the options that must reach pytest through the environment instead."""
        program, *rest = (self._in_copy(word, copy) for word in [*self._command.words, *tests])
        if os.path.dirname(program) and not (copy / program).exists():  # noqa: PTH120 (Path drops "./")
            # An environment, such as .venv, is not copied.
            program = str(
                next((at / program for at in (self._repo, Path.cwd()) if (at / program).exists()), program)
            )
        elif Path(program).name == program:
            # On Windows this also finds npm.cmd for npm.
            program = shutil.which(program, path=_search_path(copy)) or program
        command = [program, *(word.replace(REPORT_SLOT, str(report)) for word in rest)]
        if any(REPORT_SLOT in word for word in rest):
            return command, []
        # A project's own -x would hide the other witnesses, and full tracebacks can double a red run's time.
        options = [f"--junitxml={report}", "--maxfail=0", "--tb=line"]
        is_pytest = any(Path(word).name in ("pytest", "pytest.exe") for word in command)
        return (command + options, []) if is_pytest else (command, options)

    def _settings(self, folder: Path, copy: Path, report: Path, options: list[str]) -> dict[str, str]:
        own = {
            name: value.replace(REPORT_SLOT, str(report)) for name, value in self._command.settings.items()
        }
        inherited = {**os.environ, **own}
        python_path = [str(copy / root) for root in self._roots] + [
            self._in_copy(each, copy) for each in inherited.get("PYTHONPATH", "").split(os.pathsep) if each
        ]
        return {
            **dict.fromkeys(_REPORT_SETTINGS, str(report)),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder / "tmp")),
            "JEST_JUNIT_ADD_FILE_ATTRIBUTE": "true",  # Or tests of one name in two files could not be told apart.
            "PATH": _search_path(copy),
            **own,
            "PYTHONPATH": os.pathsep.join(python_path),
            "PYTEST_ADDOPTS": f"{inherited.get('PYTEST_ADDOPTS', '')} {shlex.join(options)}",
            "GIT_CEILING_DIRECTORIES": str(folder),
            "PWD": str(copy),
        }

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


def _search_path(copy: Path) -> str:
    """With the project's own tools first, as npm has it."""
    tools = [folder / NODE_MODULES / ".bin" for folder in (copy, copy.parent)]
    return os.pathsep.join([*(str(each) for each in tools if each.is_dir()), *os.get_exec_path()])


def _last_words(output: str) -> str:
    lines = [line for line in uncoloured(output).splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"Error\b|error:|^ERROR:", line)]
    return printable(shortened((errors or lines or ["no output"])[-1].strip("= "), 200))
