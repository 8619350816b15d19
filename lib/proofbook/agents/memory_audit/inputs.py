"""What an audit depends on, so that a change to any of it makes the run stale."""

from proofbook.agents.loading import loaders, trees
from proofbook.agents.loading.projects import Project
from proofbook.agents.loading.survey import Survey
from proofbook.base import globs, uses

_LONGEST_NAME_BYTES = 255


def declare(project: Project, revision: str | None, surveys: list[Survey], is_auto: bool) -> None:
    """A work tree is recorded by the files that were read, and by every name that would have been read."""
    tree = project.tree
    if not isinstance(tree, trees.DiskTree):
        uses.repository("repo", project.root, revision)
        return
    every = [*loaders.AGENTS, *(survey.loader for survey in surveys)]
    patterns = {pattern for each in every for pattern in (*each.patterns, *dict(each.strays))}
    in_use = {survey.loader.name for survey in surveys}
    patterns |= (
        {sign for each in loaders.AGENTS if each.name not in in_use for sign in each.signs}
        if is_auto
        else set()
    )
    patterns.add("**/archive/*.md")
    is_covered = trees.matcher(tuple(sorted(filter(_can_be_listed, patterns))))
    patterns |= {
        globs.escaped(path) for path in tree.sought if not is_covered(path) and not tree.is_folder(path)
    }
    left_out = [f"!**/{name}/**" for name in trees.PACKAGE_FOLDERS]
    uses.files("repo", project.root, tree.files_read)
    uses.listing("repo", project.root, [*sorted(filter(_can_be_listed, patterns)), *left_out])
    uses.never_reuse("it reads a work tree")


def _can_be_listed(pattern: str) -> bool:
    """A project's text and settings can name what no file system holds, or what lies outside the project."""
    parts = pattern.split("/")
    return pattern.isprintable() and all(
        part not in ("", "..") and ":" not in part and len(part.encode()) <= _LONGEST_NAME_BYTES
        for part in parts
    )
