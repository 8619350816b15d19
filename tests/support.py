"""What tests of several packages share."""

import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import psutil
from click.testing import CliRunner

import proofbook
from proofbook.base import findings as verdicts
from proofbook.cli import app
from proofbook.study.findings import Findings
from proofbook.study.notebook import find_notebook
from proofbook.study.parameters import effective
from proofbook.study.record import Study

PROJECT = Path(__file__).resolve().parents[1]
SHARED_DATA = PROJECT.parent / "shared" / "data"
COMMAND = [sys.executable, "-P", "-m", "proofbook"]


class _Analysis(Study):
    figure = Findings.figure

    def __init__(self, name, namespace):
        Findings.__init__(self)
        self.namespace = namespace

    def file(self, name):
        return Path(name)

    def finish(self, headline, compact=None):
        self.headline = verdicts.headline(headline, self.checks.values())
        self.statuses = {name: check.status for name, check in self.checks.items()}
        self.verdict = verdicts.worst(self.statuses.values())


def analysed(study, **parameters):
    """A shipped notebook's findings, from its cells run in this process, with nothing drawn or written."""
    notebook = find_notebook(study, Path.cwd())
    namespace = {"display": lambda *_: None}
    with mock.patch.object(proofbook, "Study", _Analysis):
        for cell in notebook.document["cells"]:
            if cell["cell_type"] == "code":
                exec(cell["source"], namespace)
                if "parameters" in cell["metadata"].get("tags", []):
                    namespace |= effective(notebook.parameters, parameters)
    return namespace["study"]


def write_notebook(path, *cells, parameters=None):
    """A notebook of code cells, after a title and an optional parameters cell."""

    def code(source, *tags):
        return {
            "cell_type": "code",
            "source": source,
            "metadata": {"tags": tags},
            "outputs": [],
            "execution_count": None,
        }

    body = [{"cell_type": "markdown", "source": "# A test\n\nDoes it hold?", "metadata": {}}]
    body += [code(parameters, "parameters")] if parameters else []
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    document = {
        "cells": body + list(map(code, cells)),
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    Path(path).write_text(json.dumps(document), encoding="utf-8")
    return Path(path)


def saved_text(folder):
    """Every text file under `folder`, by name, for searches for what must not be there."""
    files = [path for path in Path(folder).rglob("*") if path.is_file() and path.suffix != ".png"]
    return {str(path.relative_to(folder)): path.read_text(encoding="utf-8") for path in files}


def git(repo, *arguments, date="2026-01-01T00:00:00Z"):
    """Real git, with a fixed identity and clock."""
    env = {
        f"GIT_{who}_{what}": value
        for who in ("AUTHOR", "COMMITTER")
        for what, value in {"NAME": "test", "EMAIL": "test@example.invalid", "DATE": date}.items()
    }
    done = subprocess.run(
        ["git", "-C", repo, *arguments], env=os.environ | env, check=True, capture_output=True
    )
    return done.stdout.decode().strip()


def write_files(root, files):
    """Text or bytes by relative path, exactly as given; `None` deletes."""
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(root)


def commit(repo, files, date="2026-01-01T00:00:00Z"):
    """Writes and commits `files`, making the repository if need be, and returns the commit."""
    Path(repo).mkdir(parents=True, exist_ok=True)
    if not Path(repo, ".git").exists():
        git(repo, "init", "-b", "main")
    write_files(repo, files)
    git(repo, "add", "-A")
    git(repo, "commit", "--allow-empty", "-m", "change", date=date)
    return git(repo, "rev-parse", "HEAD")


def snapshot(root):
    """The bytes and time of every file under `root`, `.git` included, to show that nothing was touched."""
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path(root).rglob("*") if path.is_file()
    }


def write_study(path="mine.ipynb", *steps, parameters="n: int = 1", headline="f'n is {n}'"):
    """A user's own study, with `steps` between its opening and closing calls."""
    opening = "import proofbook as pb\nstudy = pb.Study('mine', globals())"
    return write_notebook(path, opening, *steps, f"study.finish({headline})", parameters=parameters)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def findings(folder):
    """The files that must be byte-identical for the same inputs."""
    files = [Path(folder, "results.json"), *Path(folder).glob("tables/*")]
    return {path.name: path.read_bytes() for path in files}


def repeated(run):
    """Follows a run's repeat command, in this process."""
    words = shlex.split(os.path.expandvars(run.stamp.command))
    assert words[0] == "proofbook"
    return proofbook.load_run(
        CliRunner().invoke(app, words[1:], catch_exceptions=False).stdout.splitlines()[-1]
    )
