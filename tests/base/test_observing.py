import glob
import hashlib
import importlib
import os
import pickle
import runpy
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import pytest

from proofbook.base import digests
from proofbook.base.observing import observing, unobserved
from support import write_files


def names(paths):
    return sorted(Path(path).relative_to(Path.cwd()).as_posix() for path in paths)


def test_a_file_is_an_input_only_if_bytes_from_before_were_read():
    write_files(".", dict.fromkeys(["read.csv", "replaced.txt", "log.txt", "both.txt", "ours.txt"], "x\n1\n"))
    with observing() as seen:
        pd.read_csv("read.csv")
        Path("replaced.txt").write_bytes(b"new")
        Path("replaced.txt").read_bytes()
        Path("log.txt").open("ab").close()
        Path("both.txt").write_bytes(Path("both.txt").read_bytes() * 2)
        Path("aside").write_bytes(b"new")
        Path("aside").rename("moved.txt")
        Path("moved.txt").read_bytes()
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["touch", f"{scratch}/made"], check=True)
            Path(scratch, "made").read_bytes()
        with unobserved():
            Path("ours.txt").read_bytes()
    assert names(seen.read) == ["both.txt", "read.csv"]
    assert {each.digest for each in seen.read.values()} == {hashlib.sha256(b"x\n1\n").hexdigest()}
    assert pickle.loads(pickle.dumps(seen)) == seen


def test_a_module_is_recorded_as_it_was_loaded_whatever_bytecode_lies_there(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    write_files(".", {"edited.py": "K = 1", "weights.txt": "2"})
    subprocess.run([sys.executable, "-m", "compileall", "-q", "edited.py"], check=True)
    before = Path("edited.py").stat()
    write_files(".", {"edited.py": "K = 2"})
    os.utime("edited.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    with observing() as seen:
        assert importlib.import_module("edited").K == 2
        write_files(".", {"edited.py": "K = 3"})
    (module,) = seen.modules.values()
    assert module.digest == hashlib.sha256(b"K = 2").hexdigest() and module.has_changed
    assert not seen.listed


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("path = 'data/a.parquet'", ["data/a.parquet"]),
        ("paths = ['data/a.parquet', 'b.db', 'c.db']", ["b.db", "data/a.parquet"]),
        ("query = \"select * from 'data/a.parquet'\"", ["data/a.parquet"]),
        ("url = 'sqlite:///b.db'", ["b.db"]),
        ("pattern = 'data/*.csv'", ["data/c.csv"]),
        ("table = 'data'", ["data/a.parquet"]),
        ("import os; path = os.path.join('data', 'c.csv')", ["data/a.parquet", "data/c.csv"]),
        ("top = 'data'; path = f'{top}/c.csv'", ["data/a.parquet", "data/c.csv"]),
        ("top = 'data'; query = f\"from '{top}/c.csv' limit 1\"", ["data/a.parquet", "data/c.csv"]),
        ("note = 'see b.db for more'; here = '.'", []),
        ("import os; os.utime('b.db', (1, 1))", []),
    ],
)
def test_a_file_that_a_string_names_counts_unless_it_was_written(code, expected):
    write_files(".", {"data/a.parquet": "a", "b.db": "b", "data/c.csv": "c", "script.py": code})
    with observing() as seen:
        runpy.run_path("script.py")
    assert names(seen.files) == [*expected, "script.py"]


def test_folders_variables_programs_and_connections_are_seen(monkeypatch):
    monkeypatch.setenv("ASKED", "1")
    write_files(".", {"data/a.csv": ""})
    sqlite3.connect("old.db").execute("create table t (x)")
    with socket.create_server(("127.0.0.1", 0)) as server, observing() as outer, observing() as seen:
        glob.glob("data/*.csv")  # noqa: PTH207
        assert (os.getenv("ASKED"), "ABSENT" in os.environ) == ("1", False)
        os.environ.copy()
        subprocess.run(["true"], check=True)
        socket.create_connection(server.getsockname()).close()
        for database in ("old.db", "new.db", ":memory:"):
            sqlite3.connect(database).close()
    assert (names(seen.listed), names(seen.read)) == (["data"], ["old.db"])
    assert seen.environment == outer.environment == {"ASKED": "1", "ABSENT": None}
    assert seen.unseen == {"the program true", "a network connection"}


def test_rows_in_a_write_ahead_log_are_part_of_a_database():
    application = sqlite3.connect("app.db")
    application.executescript("pragma journal_mode=wal; create table t (x)")
    with observing() as seen:
        sqlite3.connect("app.db").close()
    assert not any(each.has_changed for each in seen.read.values())
    application.executescript("insert into t values (1)")
    assert names(path for path, each in seen.read.items() if each.has_changed) == ["app.db-wal"]


@pytest.mark.skipif(os.name != "posix", reason="only POSIX ties locks to a process")
def test_hashing_a_database_leaves_its_locks_in_place():
    connection = sqlite3.connect("app.db", isolation_level=None)
    connection.executescript("create table t (x); begin exclusive")
    assert digests.digest_file("app.db") == digests.digest_file("app.db")
    other = "import sqlite3; sqlite3.connect('app.db', timeout=0).execute('select * from t')"
    assert b"locked" in subprocess.run([sys.executable, "-c", other], capture_output=True).stderr


def test_a_deleted_working_directory_raises_nothing_into_the_observed_code(tmp_path):
    with observing():
        with tempfile.TemporaryDirectory() as gone:
            os.chdir(gone)
        exec(compile("name = 'a.csv'", str(tmp_path / "cell.py"), "exec"))
        assert (tmp_path / "made").write_bytes(b"a") == 1


def test_a_large_file_is_hashed_once_while_it_is_unchanged(monkeypatch):
    content = os.urandom(5_000_000)
    write_files(".", {"large": content})
    time.sleep(0.05)
    assert digests.digest_file("large") == hashlib.sha256(content).hexdigest()
    with monkeypatch.context() as patch:
        patch.setattr(digests, "_CHUNK_BYTES", None)  # Reading it would now raise.
        assert digests.digest_file("large") == hashlib.sha256(content).hexdigest()
    write_files(".", {"large": content[::-1]})
    assert digests.digest_file("large") == hashlib.sha256(content[::-1]).hexdigest()
