"""JavaScript projects under Node's own runner, and the reports that other runners write."""

import json
import shutil
from pathlib import Path

import pytest

import proofbook as pb
from proofbook.evidence.mutation_table.junit import read_results
from support import commit, snapshot, write_files

TESTS = """
const { describe, it } = require("node:test"), assert = require("assert"), fs = require("fs");
const guard = require("@own/guard");
fs.mkdirSync("node_modules/.cache", { recursive: true });
fs.writeFileSync("node_modules/.cache/entry", "");
describe("upper", () => it("holds", () => assert.equal(guard.upper, require("five"))));
describe("lower", () => it("holds", () => assert.equal(guard.lower, 1)));
"""
PROJECT = {
    "packages/guard/index.js": "module.exports = { upper: 5, lower: 1, spare: 0 };",
    "guard.test.js": TESTS,
}
EDITS = [("upper: 5", "upper: 6"), ("spare: 0", "spare: 1")]
NODE = "node --test-reporter=junit --test-reporter-destination={junit} guard.test.js"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")


def table():
    edits = [
        {"id": old, "file": "packages/guard/index.js", "find": old, "replace": new} for old, new in EDITS
    ]
    write_files(".", {"mutations.yaml": json.dumps(edits)})
    return pb.mutation_table("repo", "mutations.yaml", command=NODE)


@needs_node
@pytest.mark.parametrize("in_git", [True, False])
def test_ignored_packages_are_found_and_a_workspace_leads_to_the_copy(in_git):
    (commit if in_git else write_files)("repo", PROJECT | {".gitignore": "node_modules"})
    write_files("repo/node_modules", {"five/index.js": "module.exports = 5;", ".cache/entry": "kept"})
    Path("repo/node_modules/@own").mkdir()
    Path("repo/node_modules/@own/guard").symlink_to("../../packages/guard")
    before = snapshot("repo")
    result = table()
    assert result.mutations["outcome"].tolist() == ["killed", "survived"]
    assert result.witnesses["test"].tolist() == ["upper::holds"]
    assert result.tests["test"].tolist() == ["lower::holds", "upper::holds"]
    assert snapshot("repo") == before


@needs_node
def test_packages_that_are_not_installed_are_named():
    write_files("repo", PROJECT)
    with pytest.raises(pb.InputError, match=r"@own/guard is not installed; .* npm install"):
        table()


def case(classname, name, mark="", file=""):
    return f'<testcase classname="{classname}" name="{name}" file="{file}">{mark}</testcase>'


@pytest.mark.parametrize(
    ("suites", "results"),
    [
        (
            [("A", case("K", "t", "<failure/>")), ("B", case("K", "t"))],
            {"A::K::t": "red", "B::K::t": "passed"},
        ),
        (
            [("s", case("s t", "s t", file="a.js")), ("s", case("s t", "s t", "<error/>", file="b.js"))],
            {"a.js::s::s t": "passed", "b.js::s::s t": "red"},
        ),
        ([("s", case("t", "s t") + case("t", "s t", "<skipped/>"))], {"s t": "passed", "s t (2)": "skipped"}),
        (
            [("pytest", case("test_a", "t", "<failure/>") + case("test_a", "t", "<error/>"))],
            {"test_a.py::t": "red"},
        ),
        ([("K-20260101120000", case("K", "t"))], {"K::t": "passed"}),
    ],
    ids=["two suites", "two files", "one suite", "a teardown", "a timed suite"],
)
def test_tests_of_one_name_are_different_tests(suites, results, tmp_path):
    body = "".join(f'<testsuite name="{name}">{cases}</testsuite>' for name, cases in suites)
    write_files(".", {"junit.xml": f"<testsuites>{body}</testsuites>"})
    assert read_results(Path("junit.xml"), tmp_path, {"test_a.py"}) == results


@pytest.mark.parametrize(
    ("script", "advice"),
    [
        ("exit('sh: 1: jest: not found')", r"jest is not installed; .* npm install"),
        ("exit(5)", "give the command that runs this project's tests"),
    ],
)
def test_a_project_whose_runner_is_missing_is_told_what_to_do(script, advice):
    edit = {"id": "a", "file": "a.js", "find": "1", "replace": "2"}
    write_files(".", {"repo/package.json": "{}", "repo/a.js": "1", "mutations.yaml": json.dumps([edit])})
    with pytest.raises(pb.InputError, match=advice):
        pb.mutation_table("repo", "mutations.yaml", command=["python", "-c", script])
