"""The one-pass series, against git's own answer at each commit."""

from pathlib import Path
from random import Random

import pytest

import proofbook as pb
from proofbook import InputError
from proofbook.agents.headroom import history
from proofbook.agents.loading import loaders, tokens, trees
from proofbook.agents.loading.startup import Startup
from proofbook.base import git as base_git
from support import commit, git, snapshot, write_files

REPO = Path("repo")
STORE = ".claude/agent-memory"


def read(files=None, loader="claude-code", repo=REPO, **options):
    return pb.headroom(repo, files=files, loader=loader, **options)


def sizes(*arguments, **options):
    return read(*arguments, **options).series["bytes"].tolist()


@pytest.mark.parametrize("files", [None, [".claude/rules/*.md"]])
def test_renames_deletions_and_merges(files):
    a, b, c = (f".claude/rules/{name}.md" for name in "abc")
    commit(REPO, {a: "x" * 10})
    commit(REPO, {"code.py": "not hot"})
    git(REPO, "switch", "-c", "side")
    commit(REPO, {c: "x" * 999})
    commit(REPO, {c: "x" * 5})
    git(REPO, "switch", "main")
    commit(REPO, {a: None, b: "x" * 10})
    git(REPO, "merge", "side", "-m", "merge")
    commit(REPO, {b: None, "cold.md": "x" * 10})
    assert sizes(files) == [10, 10, 15, 5]


def test_an_import_is_hot_only_while_it_is_imported():
    commit(REPO, {"CLAUDE.md": "1234", "a.md": "x" * 100})
    commit(REPO, {"CLAUDE.md": "@a.md"})
    commit(REPO, {"a.md": "x" * 200})
    commit(REPO, {"CLAUDE.md": "`@a.md`"})
    commit(REPO, {"a.md": "x" * 300})
    assert sizes() == [4, 105, 205, 7]


def test_one_agents_memory_counts_and_only_as_far_as_it_loads():
    commit(REPO, {f"{STORE}/a/MEMORY.md": "x\n" * 300, f"{STORE}/b/MEMORY.md": "x" * 50})
    commit(REPO, {f"{STORE}/a/MEMORY.md": "xx\n" * 300})
    assert (sizes(), sizes(agent="b"), sizes(loader="bytes")) == ([400, 600], [50], [600, 900])
    with pytest.raises(InputError, match="unknown agent 'c'"):
        read(agent="c")


@pytest.mark.parametrize("files", [None, ["CLAUDE.md"], ["*.md"]])
def test_a_symlink_follows_its_targets_size_and_counts_once(files):
    write_files(REPO, {"AGENTS.md": "x" * 100})
    (REPO / "CLAUDE.md").symlink_to("AGENTS.md")
    commit(REPO, {})
    commit(REPO, {"AGENTS.md": "x" * 200})
    assert sizes(files) == [100, 200]


def test_codex_counts_the_chain_to_its_folder_up_to_the_budget():
    commit(REPO, {"AGENTS.md": "x" * 32_000, "web/AGENTS.md": "x" * 20})
    commit(REPO, {"web/AGENTS.md": "x" * 2_000})
    assert (sizes(loader="codex"), sizes(loader="codex", folder="web")) == ([32_000], [32_020, 32_768])


@pytest.mark.parametrize("seed", range(2))
def test_a_random_history_agrees_with_reading_each_commit_afresh(seed):
    chance = Random(seed)
    names = ["CLAUDE.md", "AGENTS.md", "GEMINI.md", "a.md", "b.md", ".claude/rules/r.md", "shared/s.md"]
    names += [f"{STORE}/a/MEMORY.md", ".claude/skills/s/SKILL.md", ".cursor/rules/r.mdc", "SOUL.md"]
    texts = ["@a.md ", "@b.md ", "@../../b.md ", "---\npaths: x\n---\n", "x\n" * 20_000, ""]
    texts += ["---\nname: s\ndescription: Sorts.\nalwaysApply: true\n---\n"]
    links = {"CLAUDE.md": "a.md", "a.md": "b.md", ".claude/rules/shared": "../../shared"}
    expected = {each.name: {} for each in loaders.AGENTS}
    for _ in range(30):
        for name in chance.sample(sorted({*names, *links}), 2):
            (path := REPO / name).parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if name in links and chance.random() < 0.4:
                path.symlink_to(links[name])
            elif chance.random() < 0.85:
                write_files(REPO, {name: chance.choice(texts) + "x" * chance.randrange(999)})
        tree = trees.at_commit(REPO, head := commit(REPO, {}))
        for each in loaders.AGENTS:
            start = Startup(tree, each)
            loaded = [*start.shared.values(), *start.memories.values()]
            expected[each.name][head[:10]] = (
                sum(len(x.text) for x in loaded),
                sum(x.lost_bytes for x in loaded),
            )
    points = history.read_history(REPO, head, loaders.AGENTS, window_tokens=200_000, bytes_per_token=3).points
    for name, at_commits in expected.items():
        found = {row.label: (row.bytes, row.lost_bytes) for row in points.itertuples() if row.loader == name}
        level = 0, 0
        assert {label: (level := found.get(label, level)) for label in at_commits} == at_commits


def test_git_is_called_no_more_often_for_a_longer_history(monkeypatch):
    calls, real = [], base_git.git
    monkeypatch.setattr(
        base_git, "git", lambda *arguments, **options: calls.append(1) or real(*arguments, **options)
    )
    counts = []
    for length in (2, 12):
        for n in range(length):
            commit(REPO, {"CLAUDE.md": f"@a.md {n}", "a.md": "x" * n, f".claude/rules/{n}.md": "x"})
        calls.clear()
        read()
        counts.append(len(calls))
    assert counts[0] == counts[1]


def test_a_count_of_tokens_replaces_the_ratio(monkeypatch):
    commit(REPO, {"CLAUDE.md": "one two three"})
    monkeypatch.setattr(tokens, "token_counter", lambda _: lambda data: len(data.split()))
    for files in (None, ["*.{md,txt}"]):
        result = read(files, tokenizer=REPO / "CLAUDE.md", window_tokens=10)
        assert (result.series["headroom"].tolist(), result.estimate_range) == ([7], None)


def test_the_runway_is_in_days_and_the_repository_is_untouched():
    commit(REPO, {"CLAUDE.md": "x" * 300}, date="2026-01-01T12:00:00Z")
    commit(REPO, {"CLAUDE.md": "x" * 600}, date="2026-01-11T12:00:00Z")
    write_files(REPO, {"CLAUDE.md": "x" * 600})  # A newer time makes a careless git call rewrite the index.
    before = snapshot(REPO)
    result = read(window_tokens=1_000)
    assert snapshot(REPO) == before
    assert result.series[["date", "headroom"]].to_numpy().tolist() == [
        ["2026-01-01", 900],
        ["2026-01-11", 800],
    ]
    assert (result.outlook.runway, result.outlook.unit, result.estimate_range) == (80, "day", (740, 860))


def test_a_shallow_clone_says_that_its_history_is_cut(analyse):
    commit(REPO, {"CLAUDE.md": "x"})
    commit(REPO, {"CLAUDE.md": "xxxx"})
    git(".", "clone", "--bare", "--depth=1", REPO.resolve().as_uri(), "shallow")
    done = analyse("headroom", repo="shallow")
    assert (done.verdict, done.tables["series"]["bytes"].tolist()) == ("open", [4])
    assert "shallow clone" in done.headline


def test_each_agent_in_use_has_a_line_and_the_headline_leads_with_cost_and_loss(analyse):
    commit(REPO, {"CLAUDE.md": "x" * 300, "AGENTS.md": "x" * 30_000})
    commit(REPO, {"AGENTS.md": "x" * 40_000}, date="2026-02-01T00:00:00Z")
    commit(REPO, {"AGENTS.md": "x" * 50_000, "CLAUDE.md": "x" * 30}, date="2026-03-01T00:00:00Z")
    done = analyse("headroom", repo="repo", expect="falling")
    assert done.tables["agents"].to_numpy().tolist() == [
        ["claude-code", 30, 10, 0],
        ["codex", 32_768, 10_923, 17_232],
    ]
    assert done.tables["files"][["loader", "path"]].to_numpy().tolist() == [
        ["claude-code", "CLAUDE.md"],
        ["codex", "AGENTS.md"],
    ]
    assert done.headline.startswith(
        "Codex starts with about 10,923 tokens, the most of 2 agents. Codex drops 17,232"
    )
    assert "flat since 2026-02-01 because new text is being cut" in done.headline
    assert done.headline.endswith(
        "Claude Code's headroom was expected to keep falling and text is cut for Codex."
    )


def test_a_cut_fails_for_as_long_as_it_lasts(analyse):
    commit(REPO, {"AGENTS.md": "x" * 32_769})
    done = analyse("headroom", repo="repo")
    assert done.verdict == "fail" and "Codex drops 1 byte." in done.checks["within_cap"].detail
    commit(REPO, {"AGENTS.md": "x" * 32_768})
    assert analyse("headroom", repo="repo").statuses["within_cap"] == "pass"


def test_the_folder_must_be_one_of_the_project_however_it_is_spelt():
    commit(REPO, {"AGENTS.md": "x", "web/AGENTS.md": "xx"})
    for folder in ("web/", ".\\web", Path("web")):
        assert sizes(loader="codex", folder=folder) == [3]
    with pytest.raises(InputError, match="wbe is no folder of the project"):
        read(loader="codex", folder="wbe")


def test_the_finding_names_only_agents_that_start_with_something():
    commit(REPO, {"CLAUDE.md": "x" * 30, "web/GEMINI.md": "x"})
    for loader in ("auto", "bytes"):
        assert read(loader=loader).finding.startswith("Claude Code starts with about 10 tokens. ")


def test_an_old_overflow_that_stopped_growing_is_not_what_keeps_a_curve_flat():
    commit(REPO, {"AGENTS.md": "x" * 50_000})
    commit(REPO, {"AGENTS.md": "x" * 40_000})
    finding = read(loader="codex").finding
    assert "drops 7,232 bytes" in finding and "flat" not in finding


def test_the_largest_rise_and_clean_up_are_named_with_their_commits():
    ids = [commit(REPO, {"CLAUDE.md": "x" * size})[:10] for size in (9_000, 9_030, 9_900, 300, 240)]
    result = read()
    assert result.largest_steps[["change", "tokens", "commit", "subject"]].to_numpy().tolist() == [
        ["rise", 290, ids[2], "change"],
        ["clean-up", -3_200, ids[3], "change"],
    ]
    assert f"290 tokens at {ids[2]}" in result.finding and f"3,200 tokens at {ids[3]}" in result.finding


def test_no_git_setting_changes_the_series():
    commit(REPO, {"CLAUDE.md": "x"})
    write_files(REPO, {"CLAUDE.md": "xxxx"})
    git(REPO, "commit", "-am", ":100644 Blåbær\n\nmore")
    git(REPO, "notes", "add", "-m", "a note")
    before = read()
    settings = (
        "i18n.logOutputEncoding=UTF-16 log.showRoot=false log.follow=true log.decorate=full format.pretty=raw"
    )
    for setting in f"{settings} diff.renames=copies core.abbrev=5 diff.orderFile=absent log.date=raw".split():
        git(REPO, "config", *setting.split("="))
    assert read().series.equals(before.series) and read(["CLAUDE.md"]).series["bytes"].tolist() == [1, 4]
    assert read().largest_steps["subject"].tolist() == [":100644 Blåbær"]


@pytest.mark.parametrize(
    "parameters", [{"loader": "codex", "agent": "a"}, {"files": "*.md", "folder": "web"}]
)
def test_a_parameter_that_the_loader_ignores_is_refused(parameters):
    commit(REPO, {"AGENTS.md": "x"})
    with pytest.raises(InputError, match=r"would (have no effect|ignore it)"):
        read(**parameters)


def test_every_agent_and_sub_agent_has_a_metric_with_a_direction(analyse):
    commit(REPO, {"CLAUDE.md": "x" * 30, f"{STORE}/a/MEMORY.md": "xx\n" * 300})
    metrics = analyse("headroom", repo="repo").metrics
    assert {name: each["value"] for name, each in metrics.items() if each.get("better") == "lower"} == {
        "startup_tokens": 210,
        "startup_tokens.claude-code": 10,
        "startup_tokens.claude-code.a": 210,
        "lost_bytes": 300,
        "lost_bytes.claude-code": 300,
        "lost_bytes.claude-code.a": 300,
    }


def test_what_has_no_series_names_the_cause():
    write_files(REPO, {"code.py": ""})
    with pytest.raises(InputError, match="not a git repository"):
        read()
    git(REPO, "init")
    with pytest.raises(InputError, match="the history is empty"):
        read()
    commit(REPO, {})
    with pytest.raises(InputError, match="no committed file is read by claude-code"):
        read()
    with pytest.raises(InputError, match="no agent's files are in this commit"):
        read(loader="auto")


def test_a_history_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(history, "MAX_COMMITS", 1)
    commit(REPO, {"CLAUDE.md": "x"})
    commit(REPO, {"CLAUDE.md": "y"})
    with pytest.raises(InputError, match="over the limit of 1 commits"):
        read()
    with pytest.raises(InputError, match="over the limit"):
        read(["*.md"])


def test_a_budget_fails_what_a_change_adds_or_loses_and_passes_an_old_overflow(analyse):
    commit(REPO, {"README.md": "older than the clone"})
    commit(REPO, {"CLAUDE.md": "x" * 300, "AGENTS.md": "x" * 40_000, f"{STORE}/a/MEMORY.md": "x"})
    changes = {
        "small": {"CLAUDE.md": "x" * 1_800},
        "large": {"CLAUDE.md": "x" * 1_803},
        "cut": {"AGENTS.md": "x" * 40_001},
        "sub-agent": {f"{STORE}/a/MEMORY.md": "x" * 3_000},
        "new overflow": {f"{STORE}/b/MEMORY.md": "x\n" * 201},
    }

    def metrics(revision):
        return analyse("headroom", repo="shallow", revision=revision).metrics

    git(REPO, "tag", "base")
    for number, files in enumerate(changes.values()):
        git(REPO, "switch", "-c", f"change-{number}", "base")
        commit(REPO, files)
    git(".", "clone", "--bare", "--depth=2", "--no-single-branch", REPO.resolve().as_uri(), "shallow")
    base, worse = metrics("change-0^"), {}
    for number, name in enumerate(changes):
        new = metrics(f"change-{number}")
        worse[name] = {
            metric
            for metric, each in base.items()
            if each.get("better") == "lower"
            and new[metric]["value"] - each["value"] > (500 if each["unit"] == "tokens" else 0)
        }
    assert worse == {
        "small": set(),
        "large": {"startup_tokens.claude-code", "startup_tokens.claude-code.a"},
        "cut": {"lost_bytes", "lost_bytes.codex"},
        "sub-agent": {"startup_tokens.claude-code.a"},
        "new overflow": {"lost_bytes", "lost_bytes.claude-code"},
    }
