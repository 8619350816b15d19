"""What a loader gets of each memory file, and what those files are made of."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from proofbook.agents.loading import checkpoints, loaders, rules
from proofbook.agents.loading.loaders import Source
from proofbook.agents.loading.projects import same_text
from proofbook.agents.loading.rules import Load, Loader
from proofbook.agents.loading.trees import Tree
from proofbook.base import markdown
from proofbook.base.errors import InputError
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed

MAX_MEMORY_FILES = 50_000
PREAMBLE = "(preamble)"
OVER = ("over", "over the soft cap")

_FILE_COLUMNS = {
    "path": object,
    "bytes": int,
    "git_bytes": "Int64",
    "utf16_units": "Int64",
    "lines": int,
    "loaded_lines": int,
    "first_lost_line": "Int64",
    "used_before": "Int64",
    "share_of_cap": float,
    "status": object,
    "loads": object,
    "link_to": object,
}


@dataclass(frozen=True)
class MemoryFile:
    """`used` is how much of a shared budget the files before it took."""

    source: Source
    data: bytes
    load: Load
    used: int

    @property
    def path(self) -> str:
        return self.source.path

    @cached_property
    def document(self) -> markdown.Document:
        return markdown.parse(self.data)

    @property
    def spans(self) -> list[markdown.Span]:
        return self.document.spans

    @property
    def preamble_bytes(self) -> int:
        return self.spans[0].start if self.spans else len(self.data)

    @property
    def first_lost_line(self) -> int | None:
        """A line that loads only in part counts as lost."""
        return self.data.count(b"\n", 0, self.load.lost.start) + 1 if self.load.lost else None

    @property
    def status(self) -> str:
        if self.load.share is None:
            return "no cap"
        if self.load.lost:
            soft_cap = self.source.rule.soft_cap
            return "over the soft cap" if soft_cap and self.load.size > soft_cap else "over"
        return "near" if self.load.share >= rules.NEAR else "ok"

    def text(self, span: markdown.Span) -> str:
        return self.data[span.start : span.end].decode("utf-8", "replace")


def measure(tree: Tree, loader: Loader) -> list[MemoryFile]:
    """Every file that the loader reads at some time, those with a cap first."""
    sources = loaders.everywhere(tree, loader)
    if len(sources) > MAX_MEMORY_FILES:
        raise InputError(f"repo: over the limit of {MAX_MEMORY_FILES:,} memory files; audit a folder of it")
    found = [
        MemoryFile(source, tree.read(source.real), load, used)
        for source, (load, used) in loaders.loads(tree, sources).items()
    ]
    return sorted(found, key=lambda file: (file.load.share is None, file.path))


def files_table(files: list[MemoryFile], committed: Mapping[str, bytes] | None = None) -> pd.DataFrame:
    """`committed` is git's copy of each file, whose size is shown where only line endings make it differ."""
    rows = []
    for file in files:
        source, load = file.source, file.load
        in_git = (committed or {}).get(source.real, file.data)
        rows.append(
            [
                file.path,
                len(file.data),
                len(in_git) if len(in_git) != len(file.data) and same_text(in_git, file.data) else None,
                None if source.rule.unit == "bytes" else load.size,
                rules.count_lines(file.data),
                load.loaded_lines,
                file.first_lost_line,
                file.used or None,
                load.share,
                file.status,
                source.when,
                None if source.real == file.path else source.real,
            ]
        )
    table = pd.DataFrame(rows, columns=list(_FILE_COLUMNS)).astype(_FILE_COLUMNS)
    rare = ("git_bytes", "utf16_units", "used_before", "link_to")
    return table.drop(columns=[name for name in rare if table[name].isna().all()])


def lost_headings(files: list[MemoryFile]) -> pd.DataFrame:
    """The headings, of any level, that start in the part of a file that does not load."""
    rows = [
        (file.path, heading.line, heading.text)
        for file in files
        for heading in file.document.headings
        if heading.start in file.load.lost
    ]
    return pd.DataFrame(rows, columns=["path", "line", "heading"])


def spans_table(files: list[MemoryFile]) -> pd.DataFrame:
    """The rows of a file, its preamble among them, add up to its size.

    `later_checkpoint` marks an entry that was added to under an old heading, so it is newer than it looks.
    """
    rows: list[tuple[str, str, int, int, str | None]] = []
    for file in files:
        if file.preamble_bytes:
            rows.append((file.path, PREAMBLE, 1, file.preamble_bytes, None))
        for span in file.spans:
            own = checkpoints.latest_in(span.heading)
            latest = 0 if own is None else checkpoints.latest_in(file.text(span)) or 0
            rows.append(
                (file.path, span.heading, span.line, span.size, f"S{latest}" if latest > (own or 0) else None)
            )
    return pd.DataFrame(rows, columns=["path", "heading", "line", "bytes", "later_checkpoint"])


def within_cap(files: list[MemoryFile]) -> Check:
    capped = [file for file in files if file.load.share is not None]
    if not capped:
        return Check("n/a", "None of the files that this loader reads has a cap.")
    if over := [file for file in capped if file.load.lost]:
        where = listed(map(_cut, over))
        return Check("fail", f"Over the cap, {len(over):,} of {counted(len(capped), 'file')}: {where}.")
    fullest = max(capped, key=lambda file: file.load.share or 0)
    within = f"{counted(len(capped), 'file')} within the cap."
    return Check("pass", f"{within} The fullest is {fullest.path}, at {fullest.load.share:.0%}.")


def _cut(file: MemoryFile) -> str:
    shared = f" (files before it take {file.used:,} {file.source.rule.unit})" if file.used else ""
    return f"{file.path} from line {file.first_lost_line:,}{shared}"


def in_utf8(files: list[MemoryFile]) -> Check:
    if not files:
        return Check("n/a", "There are no files to read.")
    faults = []
    for file in files:
        try:
            file.data.decode()
        except UnicodeDecodeError as error:
            line = file.data.count(b"\n", 0, error.start) + 1
            faults.append(f"{file.path} (line {line:,})")
    if faults:
        return Check("open", f"Not UTF-8, so the agent reads garbled text: {listed(faults)}. Save as UTF-8.")
    return Check("pass", "Every file is UTF-8.")


def one_store_each(tree: Tree) -> Check:
    """An agent that is started in a subfolder makes a second store there, and never sees the first."""
    stores = defaultdict(set)
    for agent, folder in filter(None, map(loaders.store_of, tree.under(""))):
        stores[agent].add(folder)
    if not stores:
        return Check("n/a", f"There is no {loaders.STORE} folder.")
    split = [
        f"{agent} has {'two' if len(folders) == 2 else len(folders)} stores ({listed(sorted(folders), 3)})"
        for agent, folders in sorted(stores.items())
        if len(folders) > 1
    ]
    if split:
        return Check(
            "open", f"The agent {listed(split, 3)}. What it notes in one, it does not find in another."
        )
    return Check("pass", f"One store for each of {counted(len(stores), 'agent')}.")


def finding(files: list[MemoryFile], loader: Loader) -> str:
    if not files:
        return f"There is no file here that the {loader.name} loader reads."
    capped = [file for file in files if file.load.share is not None]
    over = [file for file in capped if file.load.lost]
    if not over:
        state = "cut" if loader.cuts else "over its cap"
        return f"Nothing is {state} in the {counted(len(files), 'file')} of the {loader.name} loader."
    some = f"{len(over):,} of {counted(len(capped), 'capped file')}"
    lost = counted(sum(len(file.load.lost) for file in over), "byte")
    if loader.cuts:
        return f"The {loader.name} loader cuts {some}, and drops {lost}."
    return f"The house rule finds {some} over the cap, by {lost} in all."
