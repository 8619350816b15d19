"""The docs, followed as a reader would follow them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import proofbook as pb
from proofbook.runs.catalogue import copy_out
from support import PROJECT, commit, write_files, write_notebook

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def fences(page):
    """Each fenced block, as its language, its text and the paragraph before it."""
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [
        (each.info, each.content, tokens[at - 2].content)
        for at, each in enumerate(tokens)
        if each.type == "fence"
    ]


def follow(page):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, text, before in fences(page):
        if saved := re.search(r"Save this as `(.+?)`", before):
            write_files(".", {saved[1]: text})
        elif language == "sh":
            subprocess.run(["bash", "-euxc", text], env=os.environ | {"PATH": path}, check=True)


WITH_COMMANDS = [page for page in PAGES if page.stem != "own-study" and "```sh\n" in page.read_text("utf-8")]


@pytest.mark.parametrize("page", WITH_COMMANDS, ids=lambda page: page.name)
def test_the_commands_of_a_page_work(page):
    copy_out(Path())
    commit(".", {"CLAUDE.md": "# Project\n\nRun the tests.\n"})
    follow(page)


def test_a_readers_own_study_is_stamped_batched_and_verified(cli):
    page = PROJECT / "docs/own-study.md"
    parameters, *cells = (text for language, text, _ in fences(page) if language == "python")
    write_notebook("latency.ipynb", *cells, parameters=parameters)
    follow(page)
    run = pb.load_run("first")
    assert (run.headline, run.verdict) == ("3 of 4 requests take 250 ms or less.", "fail")
    assert run.results["metrics"]["within_budget"]["value"] == 0.75
    assert "figures/latency.png" in run.stamp.outputs
    assert [each.run.verdict for each in pb.run_batch("latency.batch.yaml").outcomes] == ["fail", "pass"]
    write_files(".", {"timings.csv": "request,ms\nsearch,1\n"})
    done = cli("verify", "first")
    assert (done.returncode, done.stdout) == (3, "stale: timings.csv (timings) changed since the run\n")


def test_the_explore_page_gets_to_two_plots_in_ten_lines_each():
    copy_out(Path())
    commit(".", {"CLAUDE.md": "# Project\n\nRun the tests.\n"})
    for _, code, _ in fences(PROJECT / "docs/explore.md"):
        assert len(code.splitlines()) <= 10
        exec(code, {})
    assert len(list(Path().glob("*.png"))) == 2


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
