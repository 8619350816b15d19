"""Reads each test's result from a JUnit XML report, under an id that no other test shares."""

import os
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from proofbook.base.errors import InputError
from proofbook.base.files import read_bytes

Result = Literal["passed", "red", "skipped"]


class _Case(NamedTuple):
    suites: tuple[str, ...]  # its file, where the report gives one, and the suites around it
    classname: str
    name: str
    result: Result


def read_results(report: Path, project: Path, files: Container[str]) -> dict[str, Result]:
    """Nothing, when there is no report to read. Paths within the `project` lose its folder."""
    try:
        cases = list(_cases(ElementTree.fromstring(read_bytes(report)), (), project))
    except (InputError, ElementTree.ParseError, RecursionError):
        return {}
    python_path = cache(lambda classname: _python_path(classname, files))
    by_name = defaultdict(list)
    for case in cases:
        # Jest and Mocha repeat the title as the class, and Node's own runner calls every class "test".
        is_redundant = case.classname == "test" or f" {case.name}".endswith(f" {case.classname}")
        holder = python_path(case.classname) or ("" if is_redundant else case.classname)
        by_name["::".join(filter(None, [holder, case.name]))].append(case)

    results: dict[str, Result] = {}
    for name, namesakes in by_name.items():
        # Only where it is needed, since some runners put the time of day in a suite's name.
        needs_suite = len({case.suites for case in namesakes}) > 1
        seen: Counter[str] = Counter()
        for case in namesakes:
            test = "::".join([*case.suites, name]) if needs_suite else name
            seen[test] += 1
            # pytest reports one test twice when it fails and then errs in its teardown.
            if seen[test] > 1 and not python_path(case.classname):
                test = f"{test} ({seen[test]})"
            if results.get(test) != "red":
                results[test] = case.result
    return results


def _cases(element: ElementTree.Element, suites: tuple[str, ...], project: Path) -> Iterator[_Case]:
    def attribute(name: str) -> str:
        return (
            element.get(name, "")
            .replace(f"{project}{os.sep}", f".{os.sep}")
            .replace(str(project), ".")
            .strip()
        )

    file = attribute("file").replace("\\", "/").removeprefix("./")
    if element.tag == "testcase":
        marks = {child.tag for child in element}
        result: Result = (
            "red" if marks & {"failure", "error"} else "skipped" if "skipped" in marks else "passed"
        )
        if attribute("name") or result == "red":
            around = tuple(dict.fromkeys(filter(None, [file, *suites])))
            yield _Case(around, attribute("classname"), attribute("name"), result)
    else:
        inner = (*suites, file, attribute("name")) if element.tag == "testsuite" else suites
        for child in element:
            yield from _cases(child, inner, project)


def _python_path(classname: str, files: Container[str]) -> str | None:
    """`tests.test_a.TestB` as pytest would be asked for it: `tests/test_a.py::TestB`."""
    parts = classname.split(".")
    for count in range(len(parts), 0, -1):
        if (file := "/".join(parts[:count]) + ".py") in files:
            return "::".join([file, *parts[count:]])
    return None


def short_names(tests: list[str]) -> dict[str, str]:
    """Each id without its Python file, unless another test would then have the same name."""
    short = {test: test.partition(".py::")[2] or test for test in tests}
    counts = Counter(short.values())
    return {test: name if counts[name] == 1 else test for test, name in short.items()}
