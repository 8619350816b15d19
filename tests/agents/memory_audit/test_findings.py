"""Small projects that look sound and are not, or the reverse, through the notebook."""

import pytest

from support import write_files


def filler(first, count):
    return "".join(
        f"Note {n:04}: plain filler words about the garden shed.\n" for n in range(first, first + count)
    )


def described(name, description, more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\nText.\n"


@pytest.fixture
def audit(analyse):
    return lambda files, **parameters: analyse(
        "memory-audit", repo=str(write_files("repo", files)), **parameters
    )


def rows(study, table, *columns):
    return study.tables[table][list(columns)].to_numpy().tolist()


def test_a_file_that_one_agent_reads_whole_is_cut_by_another(audit):
    study = audit({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "# Top\n" + filler(0, 700)})
    assert rows(study, "agents", "loader", "startup_bytes", "startup_tokens", "lost_bytes") == [
        ["claude-code", 37_117, 12_373, 0],
        ["codex", 32_768, 10_923, 4_338],
    ]
    assert (study.verdict, study.headline) == (
        "fail",
        "Claude Code starts with about 12,373 tokens (6% of the window) and Codex with 10,923. "
        "Codex drops 4,338 of the 37,106 bytes of AGENTS.md.",
    )


def test_a_cap_that_the_project_raised_cuts_nothing(audit):
    study = audit({".codex/config.toml": "project_doc_max_bytes = 65536\n", "AGENTS.md": filler(0, 880)})
    assert (study.verdict, "Nothing is cut" in study.headline) == ("pass", True)


def test_a_comment_costs_nothing_and_teaches_nothing(audit):
    text = f"Be brief.\n\n<!--\nWater the ferns.\n{filler(0, 100)}-->\n"
    study = audit({"CLAUDE.md": text}, required={"CLAUDE.md": ["water the ferns", "be brief"]})
    assert rows(study, "agents", "startup_bytes", "lost_bytes") == [[11, 0]]
    assert rows(study, "required", "status") == [["never loads"], ["loads"]]


def test_a_rule_for_all_paths_loads_at_startup(audit):
    study = audit({".claude/rules/b.md": '---\npaths: "**"\n---\nRake first.\n'})
    assert rows(study, "files", "loads", "loaded_bytes") == [["start-up", 12]]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"CLAUDE.md": "@docs/main.mdc", "docs/main.mdc": "x"}, "a .mdc file is skipped"),
        ({"CLAUDE.md": "@Team Notes/a.md first", "Team Notes/a.md": "x"}, "ends at the space"),
        ({"CLAUDE.md": "Read @a.md.", "a.md": "x"}, "takes the punctuation"),
        ({".claude/CLAUDE.md": "@docs/a.md", "docs/a.md": "x"}, "starts from that file's own folder"),
        ({".claude/agents/a.md": "\ufeff" + described("a", "b")}, "byte order mark"),
        ({".claude/agents/a.md": "\n" + described("a", "b")}, "white space at the top"),
        ({".claude/agents/a.md": "---\nname: a\n---\n"}, "no description"),
        ({".claude/skills/tidy.md": described("a", "b")}, "a skill is a folder"),
        ({"SOUL.md": "x", "skills/a/SKILL.md": "# Tidy"}, "no description"),
        (
            {".claude/agents/a.md": "\ufeff" + described("a", "b"), ".claude/agent-memory/a/MEMORY.md": "x"},
            "its sub-agent, .claude/agents/a.md, does not load",
        ),
        (
            {
                ".claude/agents/a.md": described("a.b", "c", "memory: project\n"),
                ".claude/agent-memory/a.b/MEMORY.md": "x",
            },
            "reads .claude/agent-memory/a-b",
        ),
    ],
)
def test_a_file_that_was_meant_to_load_and_never_does_fails_with_its_reason(audit, files, reason):
    study = audit(files)
    assert study.statuses["all_load"] == "fail"
    assert reason in study.tables["never_loaded"].set_index("path")["reason"][list(files)[-1]]
    assert "never load" in study.headline


def test_skill_descriptions_over_their_budget_fail(audit):
    description = "Use when the shed needs tidying. " * 15
    study = audit({f".claude/skills/s{n}/SKILL.md": described(f"s{n}", description) for n in range(25)})
    assert study.tables["descriptions"]["characters"].sum() == 12_350
    assert 8_000 - 25 < study.tables["agents"]["startup_bytes"][0] <= 8_000
    assert study.verdict == "fail"
    assert "of its skill descriptions" in study.headline


@pytest.mark.parametrize(
    "files", [{"CLAUDE.md": "x" * 40_001}, {".claude/agents/a.md": described("a", "x" * 60_000)}]
)
def test_what_claude_code_warns_of_is_open(audit, files):
    study = audit(files)
    assert (study.verdict, "Claude Code warns" in study.headline) == ("open", True)


def test_a_person_a_decorator_and_a_package_are_no_broken_imports(audit):
    text = "Ask @jane.doe, use @pytest.mark.slow and @scope/chart.js.\n\nSee `docs/gone.md`, [this](docs/a.md#gone).\n"
    study = audit(
        {"CLAUDE.md": text + "[That](docs/a.md#here--now) `docs/a.md`", "docs/a.md": "# Here & now\n"}
    )
    assert study.verdict == "pass"
    assert dict(rows(study, "pointers", "target", "status")) == {
        "docs/gone.md": "not found",
        "docs/a.md#gone": "no such anchor",
        "docs/a.md": "resolved",
        **dict.fromkeys(["jane.doe,", "pytest.mark.slow", "scope/chart.js."], "mention"),
    }


def test_the_plan_moves_no_standing_rule(audit):
    topics = "".join(f"## Topic {n}\n{filler(0, 55)}" for n in range(12))
    study = audit({"AGENTS.md": f"# Guide\n## Absolute prohibitions\nNever delete the seed bank.\n{topics}"})
    assert rows(study, "plan", "status", "spans_moved") == [["not a log", 0]]


def test_openclaw_cuts_user_md_at_4000(audit):
    study = audit({"SOUL.md": "Be kind.\n", "USER.md": filler(0, 110)})
    assert (study.verdict, study.tables["files"].set_index("path")["loaded_bytes"]["USER.md"] // 100) == (
        "fail",
        40,
    )


def test_openclaws_retired_files_are_named(audit):
    study = audit(
        {"SOUL.md": "Be kind.\n", "TOOLS.md": "Use the rake.\n", "HEARTBEAT.md": "Check the pond.\n"}
    )
    assert rows(study, "files", "path") == [["SOUL.md"]]
    assert (study.verdict, "HEARTBEAT.md and TOOLS.md never load" in study.headline) == ("open", True)


def test_openclaws_digest_keeps_a_rule_from_the_part_that_is_cut(audit):
    text = (
        f"# Top\n{filler(0, 230)}Water the ferns.\n{filler(230, 100)}Never mow the pond.\n{filler(330, 250)}"
    )
    study = audit({"SOUL.md": "x", "AGENTS.md": text}, required={"openclaw": ["the ferns", "the pond"]})
    assert study.tables["files"]["first_lost_line"].dropna().tolist() == [171]
    assert rows(study, "required", "status") == [["never loads"], ["loads"]]


def test_a_folder_with_no_memory_is_not_a_pass(audit):
    study = audit({"a.txt": ""})
    assert (study.verdict, study.headline) == ("n/a", "No coding agent's instruction files are here.")
