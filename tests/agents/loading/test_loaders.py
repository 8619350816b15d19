"""What each agent reads, and where it stops, as its makers' code has it."""

import json
from pathlib import Path
from typing import get_args

import pytest

import proofbook as pb
from proofbook.agents.loading import loaders, survey, trees
from support import commit, write_files

MEMORY = ".claude/agent-memory/a/MEMORY.md"


def audit(files, links=None, **parameters):
    root = write_files("repo", files)
    for name, target in (links or {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).symlink_to(target)
    return pb.memory_audit(root, **parameters)


def column(name, files, **parameters):
    return audit(files, **parameters).files.set_index("path")[name].to_dict()


def passed_over(files, **parameters):
    return audit(files, **parameters).never_loaded.set_index("path")["intent"].to_dict()


def skill(name, description, more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\nBody\n"


def test_the_names_offered_are_those_of_the_loaders():
    assert get_args(loaders.Name) == ("auto", *loaders.LOADERS)


@pytest.mark.parametrize(
    ("paths", "found"),
    [
        ("CLAUDE.local.md", "claude-code"),
        (".claude/settings.json AGENTS.md", "claude-code codex"),
        (".codex/config.toml", "codex"),
        ("IDENTITY.md AGENTS.md", "openclaw"),
        ("docs/SOUL.md web/GEMINI.md", "gemini-cli"),
        (".cursorrules .github/instructions/a.instructions.md opencode.jsonc", "cursor copilot opencode"),
        ("README.md .cursor/mcp.json .github/workflows/a.yml node_modules/a/CLAUDE.md", ""),
    ],
)
def test_auto_finds_each_agent_in_use(paths, found):
    assert audit(dict.fromkeys(paths.split(), "")).agents["loader"].tolist() == found.split()


def test_claude_code_reads_agents_md_only_where_there_is_no_claude_md():
    files = {"AGENTS.md": "a", "web/CLAUDE.md": "b", "web/AGENTS.md": "c"}
    assert column("loads", files, loader="claude-code") == {
        "AGENTS.md": "start-up",
        "web/CLAUDE.md": "on demand",
    }
    assert column("loads", files, loader="claude-code", folder="web") == {"web/CLAUDE.md": "start-up"}


def test_claude_code_strips_front_matter_and_comments_that_are_blocks():
    kept = "Text <!-- in a paragraph -->\n\n```\n<!-- in code -->\n```\n\n"
    text = f"---\nby: me\n---\n{kept}<!-- one\n\ntwo -->\n\n<!-- three --> rest\n"
    assert column("loaded_bytes", {"CLAUDE.md": text}) == {"CLAUDE.md": len(kept + " rest\n")}


@pytest.mark.parametrize(
    ("header", "loads"),
    [
        ("paths:\n  - api/**", "on demand"),
        ("paths: **/*.{ts,tsx}", "on demand"),
        ("paths: '**, src/**'", "on demand"),
        ("paths: ['**/**', '{**,**}']", "start-up"),
        ("paths: []", "start-up"),
        ("globs: api/**", "start-up"),
    ],
)
def test_a_claude_rule_waits_only_if_its_paths_narrow_it(header, loads):
    path = ".claude/rules/deep/a.md"
    assert column("loads", {path: f"---\n{header}\n---\nx"}) == {path: loads}


def test_claude_md_excludes_drops_files_by_design():
    settings = json.dumps({"claudeMdExcludes": ["**/legacy/CLAUDE.md"]})
    found = audit({"CLAUDE.md": "a", "legacy/CLAUDE.md": "b", ".claude/settings.json": settings})
    assert found.files["path"].tolist() == ["CLAUDE.md"]
    assert found.never_loaded["intent"].tolist() == ["by design"]


def test_imports_start_from_their_own_file_and_stop_after_four_hops():
    chain = {f"docs/{n}.md": f"@{n + 1}.md" for n in range(1, 7)}
    found = audit({"CLAUDE.md": "@docs/1.md", **chain})
    assert set(found.files["path"]) == {"CLAUDE.md", *list(chain)[:4]}
    assert found.never_loaded["path"].tolist() == ["docs/5.md"]


def test_a_memory_md_at_the_top_is_read_only_if_it_is_imported():
    assert passed_over({"CLAUDE.md": "x", "MEMORY.md": "y"}) == {"MEMORY.md": "unclear"}
    assert passed_over({"CLAUDE.md": "Read MEMORY.md first."}) == {"MEMORY.md": "by design"}
    assert passed_over({"CLAUDE.md": "@MEMORY.md"}) == {}


def test_auto_memory_loses_its_comments_before_the_cut_and_a_subagents_does_not():
    text = "---\na: b\n---\n<!--\nnote\n-->\n" + "x\n" * 201
    own = pb.memory_audit(write_files("memory", {"MEMORY.md": text})).files
    assert own["first_lost_line"].tolist() == [207]
    assert column("first_lost_line", {MEMORY: text}) == {MEMORY: 201}


@pytest.mark.parametrize(
    ("setting", "never"),
    [
        ("memory: project\n", []),
        ("memory: local\n", ["meant to load"]),
        ("", ["meant to load"]),
        ("note: Read your agent-memory folder\n", ["unclear"]),
    ],
)
def test_a_memory_loads_only_from_the_store_that_its_subagent_names(setting, never):
    files = {".claude/agents/x.md": skill("a", "Sorts", setting), MEMORY: "x"}
    assert list(passed_over(files).values()) == never


def test_subagents_and_skills_are_listed_at_startup():
    found = audit(
        {
            ".claude/agents/a.md": skill("a", "Use when: sorting", "tools: Read\n"),
            ".claude/skills/b/SKILL.md": skill("other", "Tidies", "when_to_use: Daily\n"),
            ".claude/skills/c/SKILL.md": skill("c", "Hidden", "disable-model-invocation: true\n"),
            ".claude/commands/git/push.md": "# Push it\nNow.",
        }
    )
    listed = "- a: Use when: sorting (Tools: Read)\n- b: Tidies - Daily\n- git:push: Push it\n"
    assert found.agents["startup_bytes"].tolist() == [len(listed)]


@pytest.mark.parametrize(
    ("settings", "window", "listed"),
    [
        ({}, 200_000, 1_536),
        ({"skillListingMaxDescChars": 100}, 200_000, 100),
        ({}, 50_000, (2_000 - 4 * len("- s0: \n") + 1) // 4),
        ({"skillListingBudgetFraction": 0.0001}, 200_000, 0),
    ],
)
def test_claude_codes_skill_budget_follows_the_window_and_the_settings(settings, window, listed):
    files = {f".claude/skills/s{n}/SKILL.md": skill("s", "x" * 1_600) for n in range(4)}
    found = audit(files | {".claude/settings.json": json.dumps(settings)}, window_tokens=window)
    assert found.descriptions["listed_characters"].tolist() == [listed] * 4
    assert found.agents["lost_bytes"].tolist() == [4 * (1_600 - listed)]


def test_codex_shares_its_budget_down_a_chain_and_cuts_at_the_byte():
    files = {"AGENTS.md": "x" * 32_760, "a/b/AGENTS.md": "y" * 20, "c/AGENTS.md": "z" * 8}
    assert column("loaded_bytes", files) == {"AGENTS.md": 32_760, "a/b/AGENTS.md": 8, "c/AGENTS.md": 8}
    sizes = ["startup_bytes", "lost_bytes", "startup_lost_bytes"]
    assert audit(files).agents[sizes].to_numpy().tolist() == [[32_760, 12, 0]]
    assert audit(files, folder="a/b").agents[sizes].to_numpy().tolist() == [[32_768, 12, 12]]


def test_codex_takes_one_file_a_folder_and_a_blank_override_still_hides():
    files = {
        ".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]',
        "AGENTS.md": "x",
        "AGENTS.override.md": "\n",
        "a/TEAM.md": "y",
        "b/TEAM.md": "y",
        "b/AGENTS.md": "z",
    }
    assert set(column("loads", files)) == {"a/TEAM.md", "b/AGENTS.md"}
    assert passed_over(files) == {"AGENTS.md": "meant to load"}


def test_codex_spends_its_skill_budget_on_the_short_descriptions_first():
    files = {f".agents/skills/s{n}/SKILL.md": skill(f"s{n}", "x" * n) for n in (10, 2_000)}
    assert audit(files, loader="codex").descriptions["listed_characters"].tolist() == [1_024, 10]
    found = audit(files, loader="codex", window_tokens=5_000)
    assert found.descriptions["listed_characters"].tolist()[1] == 10
    assert found.agents["startup_bytes"].tolist() == [400 + 1]


def test_settings_that_cannot_be_read_are_named():
    files = {"AGENTS.md": "x", ".codex/config.toml": "= 1", "opencode.json": "{"}
    assert passed_over(files) == dict.fromkeys([".codex/config.toml", "opencode.json"], "meant to load")


def test_openclaw_shares_60000_units_and_skips_what_comes_with_under_64_left():
    files = {"AGENTS.md": "x" * 20_000, "SOUL.md": "x" * 20_000, "IDENTITY.md": "x" * 19_940 + "\n\n"}
    found = audit(files | {"USER.md": "Short", "MEMORY.md": "Shorter"}).files.set_index("path")
    assert found["lost_bytes"][lambda lost: lost > 0].to_dict() == {"MEMORY.md": 7, "USER.md": 5}
    assert found["limit"]["USER.md"] == "shared budget"


def test_openclaw_keeps_three_quarters_from_the_top_less_its_notice():
    # OpenClaw 2026.9.6 itself keeps 14,920 and 4,973 characters of this file.
    assert column("lost_bytes", {"SOUL.md": "x" * 30_000}) == {"SOUL.md": 30_000 - 14_920 - 4_973}


def test_openclaw_lists_150_skills_at_most():
    files = {f"skills/{n:03}/SKILL.md": skill(f"{n:03}", "x") for n in range(152)}
    assert audit(files, loader="openclaw").descriptions["listed_characters"].sum() == 150


def test_openclaw_does_not_look_for_skills_inside_a_skill():
    files = {f"skills/{path}/SKILL.md": skill(path, "x") for path in ("a", "a/b", "group/c")}
    assert passed_over(files, loader="openclaw") == {"skills/a/b/SKILL.md": "unclear"}


def test_gemini_loads_a_file_as_often_as_it_is_imported():
    files = {
        "GEMINI.md": "@a.mdc @b.md `@c.md`",
        "a.mdc": "<!-- -->@GEMINI.md",
        "b.md": "@a.mdc",
        "c.md": "x",
    }
    assert column("loaded_bytes", files) == {"GEMINI.md": 20, "a.mdc": 36, "b.md": 6}


def test_gemini_goes_five_hops_from_each_name_in_its_settings():
    chain = {f"{n}.md": f"@./{n + 1}.md" for n in range(7)}
    settings = '// Ours\n{"context": {"fileName": ["0.md",]}, "url": "https://example.org"}'
    assert set(column("loads", chain | {".gemini/settings.json": settings})) == set(list(chain)[:6])


def test_imports_that_multiply_are_refused(monkeypatch):
    monkeypatch.setattr(survey, "MAX_SOURCES", 500)
    chain = {f"{n}.md": f"@./{n + 1}.md " * 50 for n in range(6)}
    with pytest.raises(pb.InputError, match="over the limit of 500"):
        audit(chain | {"GEMINI.md": "@./0.md"})


def test_cursor_reads_front_matter_line_by_line():
    rules = {
        "always.mdc": "---\nglobs: *.py\nalwaysApply: true # ours\n---\nabc",
        "quoted.mdc": '---\ndescription: x\nalwaysApply: "true"\n---\nabc',
        "bare.mdc": "abc",
        "plain.md": "---\nalwaysApply: true\n---\nabc",
        "hidden.mdc": "---\nalwaysApply: true\n---\nabc",
        "README.md": "abc",
    }
    files = {f".cursor/rules/{name}": text for name, text in rules.items()}
    found = audit(
        files | {".cursorignore": "[z-a]\n\\\nhid*", ".cursorrules": "ab", "AGENTS.md": "x" * 102_401},
        loader="cursor",
    )
    assert found.agents[["startup_bytes", "lost_bytes"]].to_numpy().tolist() == [[3 + 2 + 102_400, 1]]
    assert {Path(row.path).name: row.intent for row in found.never_loaded.itertuples()} == {
        "bare.mdc": "meant to load",
        "plain.md": "meant to load",
        "hidden.mdc": "by design",
    }


def test_copilot_reads_every_agents_file_and_identical_copies_once():
    files = {
        ".github/copilot-instructions.md": "@../a.md",
        "a.md": "12345",
        "AGENTS.md": "same",
        "CLAUDE.md": "same",
        "GEMINI.md": "@b.md",
        "b.md": "not imported",
        ".github/instructions/py.instructions.md": "---\napplyTo: '**/*.py'\n---\nx",
        ".github/instructions/js.md": "---\napplyTo: '**/*.js'\n---\nx",
    }
    found = audit(files, loader="copilot")
    assert found.agents["startup_bytes"].tolist() == [8 + 5 + 4 + 5]
    assert found.files.set_index("path")["loads"][".github/instructions/py.instructions.md"] == "on demand"
    assert found.never_loaded["path"].tolist() == [".github/instructions/js.md"]


def test_opencode_reads_one_name_and_then_its_instructions():
    files = {
        "opencode.jsonc": '{"instructions": ["docs/*.md", "https://example.org/a.md", "../out.md"]} /* end */',
        "CLAUDE.md": "@a.md",
        "a.md": "",
        "CONTEXT.md": "",
        "docs/b.md": "",
        "web/AGENTS.md": "",
    }

    def at_startup(folder):
        loads = column("loads", files, loader="opencode", folder=folder)
        return {path for path, when in loads.items() if when == "start-up"}

    assert (at_startup(""), at_startup("web")) == ({"CLAUDE.md", "docs/b.md"}, {"web/AGENTS.md", "docs/b.md"})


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
    path = f".claude/agent-memory/a/{name}"
    assert column("status", {path: "x" * size}, loader="bytes") == {path: status}


@pytest.mark.parametrize(
    "parameters",
    [
        {"cap_bytes": 100},
        {"loader": "codex", "soft_cap_bytes": 100},
        {"loader": "claude-code", "index_cap_bytes": 100},
        {"loader": "openclaw", "folder": "web"},
        {"tokenizer": "a.json", "bytes_per_token": 4},
    ],
)
def test_a_parameter_that_would_be_ignored_is_refused(parameters):
    with pytest.raises(pb.InputError, match=f"{list(parameters)[-1]}: .* ignore"):
        audit({"web/CLAUDE.md": "x"}, **parameters)


def test_a_symlink_has_its_targets_size_and_counts_once():
    files = {"AGENTS.md": "x" * 500, ".claude/CLAUDE.md": "@../AGENTS.md"}
    sizes = column("bytes", files, links={"CLAUDE.md": "AGENTS.md"}, loader="claude-code")
    assert sizes == {".claude/CLAUDE.md": 13, "CLAUDE.md": 500}


def test_a_linked_folder_of_skills_is_listed_once():
    files, links = {".agents/skills/a/SKILL.md": skill("a", "b")}, {".cursor/skills": "../.agents/skills"}
    assert len(audit(files, links, loader="cursor").descriptions) == 1


def test_nothing_outside_the_project_is_read():
    write_files(".", {"outside.md": "x"})
    links = {MEMORY: Path("outside.md").resolve(), "MEMORY.md": "../outside.md", "web/CLAUDE.md": "CLAUDE.md"}
    assert list(column("bytes", {"CLAUDE.md": "@../outside.md"}, links=links)) == ["CLAUDE.md"]


def test_a_file_over_the_limit_is_refused_on_disk_and_in_git(monkeypatch):
    monkeypatch.setattr(trees, "MAX_FILE_BYTES", 10)
    commit("repo", {MEMORY: "x" * 11})
    for revision in (None, "HEAD"):
        with pytest.raises(pb.InputError, match=r"MEMORY\.md.*over the limit of 10"):
            pb.memory_audit("repo", revision=revision)
