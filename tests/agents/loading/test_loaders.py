"""What each loader reads, and where it stops."""

import json
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofbook import InputError
from proofbook.agents.loading import references, rules, trees
from proofbook.agents.memory_audit import loaded as audit
from support import commit, write_files

MEMORY = ".claude/agent-memory/a/MEMORY.md"


def table(files, loader="claude-code", links=None):
    root = write_files("repo", files)
    for name, target in (links or {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).symlink_to(target)
    return audit.files_table(audit.measure(trees.DiskTree(root), rules.loader(loader))).set_index("path")


@pytest.mark.parametrize(
    ("text", "kept", "first_lost"),
    [
        ("x\n" * 201, 200, 201),
        ("x\n" * 200, 200, None),
        (("x" * 125 + "\n") * 200, 198, 199),
        (("中" * 125 + "\n") * 200, 198, 199),
        (("x" * 125 + "\r\n") * 200, 196, 197),
        (("😀" * 125 + "\n") * 200, 99, 100),
        (("中" * 100 + "\n") * 200, 200, None),
        ("\n\n" + "x\n" * 200 + "\n\n", 200, None),
        ("\n\n" + "x\n" * 201, 200, 203),
        ("x" * 25_000, 1, None),
        ("x" * 25_001, 0, 1),
    ],
    ids=lambda value: f"{len(value)} characters" if isinstance(value, str) else None,
)
def test_claude_code_keeps_200_lines_within_25000_utf16_units(text, kept, first_lost):
    [row] = table({MEMORY: text}).to_dict("records")
    assert (row["loaded_lines"], row["first_lost_line"]) == (kept, first_lost)
    assert row["bytes"] == len(text.encode())


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_cut_agrees_with_javascripts_own_strings():
    script = """
    const cut = raw => {
      const text = raw.trim().split("\\n").slice(0, 200).join("\\n");
      const at = text.lastIndexOf("\\n", 25000);
      return text.length > 25000 ? text.slice(0, at > 0 ? at : 25000) : text;
    };
    console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(t => cut(t).length)));
    """
    chance = Random(0)
    texts = [
        chance.choice(["", "\ufeff", " \n", "\x1c", "\u3000"])
        + chance.choice(["\n", "\r\n"]).join(
            chance.choice("xé中😀 ") * chance.randrange(width) for _ in range(chance.randrange(150, 250))
        )
        for width in range(100, 400, 5)
    ] + ["x" * 100 + "\n" + "y" * extra + "\nz" for extra in range(24_897, 24_902)]
    done = subprocess.run(
        ["node", "-e", script], input=json.dumps(texts).encode(), capture_output=True, check=True
    )
    rule = rules.loader("claude-code").rule
    assert [rules.load(text.encode(), rule).loaded_size for text in texts] == json.loads(done.stdout)


def test_codex_shares_its_budget_down_a_chain_and_cuts_at_the_byte():
    root = write_files("repo", {"AGENTS.md": "x" * 32_760, "a/b/AGENTS.md": "y" * 20, "c/AGENTS.md": "z" * 8})
    files = audit.measure(trees.DiskTree(root), rules.loader("codex"))
    assert [(file.load.loaded_size, file.first_lost_line) for file in files] == [
        (32_760, None),
        (8, 1),
        (8, None),
    ]
    assert "files before it take 32,760 bytes" in audit.within_cap(files).detail


def test_codex_prefers_the_override():
    assert list(table({"AGENTS.md": "x" * 40_000, "AGENTS.override.md": "x"}, "codex").index) == [
        "AGENTS.override.md"
    ]


def test_openclaw_loses_the_middle():
    data = ("a" * 15_000 + "中" * 7 + "z" * 5_000).encode()
    assert rules.load(data, rules.loader("openclaw").rule).kept(data) == b"a" * 15_000 + b"z" * 5_000


def test_openclaw_stops_at_60000_units_in_all():
    files = table({f"{name}.md": "x" * 19_000 for name in ("AGENTS", "SOUL", "TOOLS", "USER")}, "openclaw")
    assert files["status"].to_dict() == {
        "AGENTS.md": "near",
        "SOUL.md": "near",
        "TOOLS.md": "near",
        "USER.md": "over",
    }


@pytest.mark.parametrize(
    ("name", "size", "status"),
    [
        ("MEMORY.md", 20_479, "ok"),
        ("MEMORY.md", 20_480, "near"),
        ("MEMORY.md", 25_600, "near"),
        ("MEMORY.md", 25_601, "over"),
        ("MEMORY.md", 30_720, "over"),
        ("MEMORY.md", 30_721, "over the soft cap"),
        ("archive/_INDEX.md", 20_480, "near"),
        ("archive/_INDEX.md", 20_481, "over"),
    ],
)
def test_the_house_rule(name, size, status):
    assert table({f".claude/agent-memory/a/{name}": "x" * size}, "bytes")["status"].tolist() == [status]


def test_imports_start_from_their_own_file_and_stop_after_four_hops():
    chain = {f"docs/{n}.md": f"@{n + 1}.md" for n in range(1, 7)}
    assert set(table({"CLAUDE.md": "@docs/1.md", **chain}).index) == {"CLAUDE.md", *list(chain)[:4]}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("See @a.md: more", [(1, "a.md:")]),
        ("`@a.md`\n\n```\n\n@b.md\n\n```\n\n    @c.md\n\n<!--\n\n@d.md\n-->", []),
        ("write to me@example.org", []),
        ("---\nby: @x.md\n\nto: y\n---\none\n`two\nlines` @a.md#part", [(8, "a.md")]),
        ("- @my\\ file.md\r\n\r\n## @../b.md\r\n", [(1, "my file.md"), (3, "../b.md")]),
    ],
)
def test_what_counts_as_an_import(text, found):
    assert references.imports(text.encode()) == found


@given(
    st.lists(
        st.sampled_from(
            [
                "",
                "",
                "text",
                "@a.md",
                "    @b.md",
                "- @c.md",
                "  ```",
                "```",
                "~~~",
                "<!--",
                "-->",
                "> x",
                "---",
            ]
        ),
        min_size=10,
        max_size=60,
    )
)
def test_parsing_in_passages_finds_what_one_parse_would(lines):
    text = "\n".join(["top", *lines])
    assert references.imports(text.encode()) == references._passage(text.encode())[0]


def test_rules_with_paths_load_only_on_demand():
    files = table(
        {".claude/rules/deep/all.md": "x", ".claude/rules/api.md": "---\npaths:\n  - api/**\n---\nx"}
    )
    assert files["loads"].to_dict() == {
        ".claude/rules/api.md": "on demand",
        ".claude/rules/deep/all.md": "start-up",
    }


def test_a_symlink_has_its_targets_size_and_counts_once():
    files = table(
        {"AGENTS.md": "x" * 500, ".claude/CLAUDE.md": "@../AGENTS.md"}, links={"CLAUDE.md": "AGENTS.md"}
    )
    assert files["bytes"].to_dict() == {".claude/CLAUDE.md": 13, "CLAUDE.md": 500}


def test_nothing_outside_the_project_is_read():
    write_files(".", {"outside.md": "x"})
    links = {MEMORY: Path("outside.md").resolve(), "MEMORY.md": "../outside.md", "web/CLAUDE.md": "CLAUDE.md"}
    assert list(table({"CLAUDE.md": "@../outside.md"}, links=links).index) == ["CLAUDE.md"]


def test_two_stores_for_one_agent_are_named():
    check = audit.one_store_each(trees.DiskTree(write_files("repo", {MEMORY: "x", f"web/{MEMORY}": "y"})))
    assert check.status == "open"
    assert "a has two stores (.claude/agent-memory/a/ and web/.claude/agent-memory/a/)" in check.detail


def test_a_file_over_the_limit_is_refused_on_disk_and_in_git(monkeypatch):
    monkeypatch.setattr(trees, "MAX_FILE_BYTES", 10)
    head = commit("repo", {MEMORY: "x" * 11})
    for tree in (trees.DiskTree(Path("repo")), trees.at_commit(Path("repo"), head)):
        with pytest.raises(InputError, match=r"MEMORY\.md.*over the limit of 10"):
            audit.measure(tree, rules.loader("claude-code"))
