"""Links, imports and quotations, and the verdict on them."""

from pathlib import Path

import pytest

from support import commit, git, write_files

STORE = ".claude/agent-memory/a"
MEMORY = f"{STORE}/MEMORY.md"


@pytest.fixture
def followed(analyse):
    def follow(files, **parameters):
        study = analyse("memory-audit", repo=str(write_files("repo", files)), **parameters)
        return dict(study.tables["pointers"][["target", "status"]].to_numpy()), study.checks["pointers"]

    return follow


def test_links_resolve_from_their_own_file_or_from_the_top(followed):
    text = "[a](my%20notes.md#top) [web](https://example.org) [here](#x)\n`[code](no.md)`\n[b](gone.md)\n"
    text += "[c](/docs/a.md) [d](/docs/b.md) [e](mdc:docs/a.md:3) [title](url)"
    statuses, check = followed({MEMORY: text, f"{STORE}/my notes.md": "# Top", "docs/a.md": ""})
    assert statuses == {
        "my notes.md": "resolved",
        "gone.md": "unresolved",
        "/docs/a.md": "resolved",
        "/docs/b.md": "unresolved",
        "docs/a.md:3": "resolved",
        "url": "mention",
    }
    assert (check.status, f"{MEMORY}:3 (gone.md)" in check.detail) == ("fail", True)


def test_an_import_that_looks_like_a_file_must_be_one(followed):
    statuses, check = followed(
        {"CLAUDE.md": "@gone.md @./gone @src/gone.py @types/node @src", "src/a": "", "types/a": ""}
    )
    assert [target for target, status in statuses.items() if status == "mention"] == ["types/node", "src"]
    assert (check.status, check.cause) == ("fail", "3 of 3 pointers are broken")


def test_an_import_cycle_loads_each_file_once_and_is_named(followed):
    statuses, check = followed({"CLAUDE.md": "@a.md", "a.md": "@CLAUDE.md"})
    assert statuses == {"a.md": "resolved", "CLAUDE.md": "cycle"}
    assert (check.status, "import cycle" in check.detail) == ("pass", True)


def test_a_fifth_hop_never_loads(followed):
    statuses, check = followed({"CLAUDE.md": "@1.md"} | {f"{n}.md": f"@{n + 1}.md" for n in range(1, 6)})
    assert (check.status, statuses["5.md"]) == ("fail", "too deep")


@pytest.mark.parametrize("revision", [None, "HEAD"])
def test_a_submodules_file_is_not_missing(followed, revision):
    files = {
        "CLAUDE.md": "@lib/a.md [b](lib/b.md) `lib/c.md`",
        ".gitmodules": '[submodule "lib"]\n\tpath = lib\n',
    }
    git("repo", "update-index", "--add", "--cacheinfo", f"160000,{commit('repo', files)},lib")
    Path("repo/lib").mkdir()
    commit("repo", {})
    statuses, check = followed({}, revision=revision)
    assert (statuses, check.status) == (dict.fromkeys(["lib/a.md", "lib/b.md"], "submodule"), "n/a")


def test_what_git_ignores_is_not_missing(followed):
    ignores = {".gitignore": "*.local.md", ".claude/.gitignore": "scratch/"}
    statuses, check = followed(ignores | {"CLAUDE.md": "@me.local.md", MEMORY: "[a](scratch/) [b](kept/)"})
    assert statuses == {"me.local.md": "ignored", "scratch/": "ignored", "kept/": "unresolved"}
    assert check.cause == "1 of 1 pointer is broken"


def test_a_dead_link_in_a_skill_is_listed(followed):
    statuses, check = followed({".claude/skills/a/SKILL.md": "See [the form](form.md)."})
    assert (statuses, check.status) == ({"form.md": "not found"}, "n/a")


def test_a_path_on_someones_machine_is_not_repeated(followed):
    statuses, check = followed({"CLAUDE.md": "@/home/alex/rules.md [a](/home/alex/notes.md)"})
    assert (statuses, check.status) == ({"…/rules.md": "outside", "…/notes.md": "outside"}, "n/a")


def test_a_memory_file_that_is_a_link_out_of_the_project_is_open(followed):
    Path("repo").mkdir()
    Path("repo/CLAUDE.md").symlink_to("../elsewhere.md")
    assert followed({})[1].status == "open"


def test_a_quotation_must_be_in_another_file_of_the_same_archive(followed):
    statuses, _ = followed(
        {
            f"{STORE}/archive/_INDEX.md": 'substring:"say \\"no\\""\nsubstring:"only here"\nsubstring:"theirs"',
            f"{STORE}/archive/2025.md": 'always say "no"',
            ".claude/agent-memory/b/archive/2025.md": "theirs",
            ".claude/agent-memory/b/archive/_INDEX.md": "no quotations",
        }
    )
    assert statuses == {'say "no"': "resolved", "only here": "unresolved", "theirs": "unresolved"}
