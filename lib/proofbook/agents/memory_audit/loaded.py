"""What each loader gets of each file, as tables."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

import pandas as pd

from proofbook.agents.loading import cuts, loaders
from proofbook.agents.loading.cuts import Load
from proofbook.agents.loading.parts import Loader, Source
from proofbook.agents.loading.projects import same_text
from proofbook.agents.loading.survey import Survey
from proofbook.agents.loading.trees import Tree
from proofbook.base import markdown

NEAR = 0.8
OVER = ("over", "over the soft cap")

_FILE_COLUMNS = {
    "loader": object,
    "path": object,
    "loads": object,
    "bytes": int,
    "loaded_bytes": int,
    "lost_bytes": int,
    "share_of_cap": float,
    "limit": object,
    "status": object,
    "lines": int,
    "loaded_lines": int,
    "first_lost_line": "Int64",
    "git_bytes": "Int64",
    "utf16_units": "Int64",
    "used_before": "Int64",
    "link_to": object,
}
_RARE_COLUMNS = ("git_bytes", "utf16_units", "used_before", "link_to")

Parse = Callable[[bytes], markdown.Document]


@dataclass(frozen=True)
class MemoryFile:
    """A file as one loader reads it. `used` is how much of a shared budget the files before it took."""

    loader: Loader
    source: Source
    data: bytes
    load: Load
    used: int
    _parse: Parse

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def document(self) -> markdown.Document:
        return self._parse(self.data)

    @property
    def first_lost_line(self) -> int | None:
        """A line that loads only in part counts as lost."""
        return self.data.count(b"\n", 0, self.load.lost.start) + 1 if self.load.lost_bytes else None

    @property
    def context(self) -> bytes:
        """What the agent gets. A house rule cuts nothing."""
        return self.data if self.load.lost_bytes and not self.loader.cuts else self.load.text

    def text(self, span: markdown.Span) -> str:
        return self.data[span.start : span.end].decode("utf-8", "replace")


def measure(surveys: list[Survey]) -> list[MemoryFile]:
    """Every file that each loader reads at some time, those with a cap first."""
    parse = cache(markdown.parse)  # Several loaders read one file.
    files = []
    for survey in surveys:
        # An agent gets its own memory through the cut, even where an import loads that file whole.
        own = [each for each in survey.memories if each.agent or each.real not in survey.sources]
        found = [
            MemoryFile(survey.loader, source, survey.tree.read(source.real), load, used, parse)
            for source, load, used in survey.loads([*survey.sources.values(), *own])
        ]
        files += sorted(found, key=lambda file: (file.load.share is None, file.path))
    return files


def distinct(files: list[MemoryFile]) -> list[MemoryFile]:
    """Each file once, however many loaders read it."""
    first: dict[str, MemoryFile] = {}
    return [file for file in files if first.setdefault(file.source.real, file) is file]


def files_table(
    surveys: list[Survey], files: list[MemoryFile], committed: Mapping[str, bytes]
) -> pd.DataFrame:
    """`committed` is git's copy of each file, whose size is shown where only line endings make it differ."""
    rows = []
    for file in files:
        source, load, rule = file.source, file.load, file.source.rule
        in_git = committed.get(source.real, file.data)
        size = load.size or cuts.measure(load.text, rule.unit)
        rows.append(
            _sizes(file.data, load, size, rule.warn_above, rule.soft_cap)
            | {
                "loader": file.loader.name,
                "path": file.path,
                "loads": source.when,
                "loaded_bytes": len(file.context),
                "first_lost_line": file.first_lost_line,
                "git_bytes": len(in_git)
                if len(in_git) != len(file.data) and same_text(in_git, file.data)
                else None,
                "utf16_units": size if rule.unit != "bytes" and load.share is not None else None,
                "used_before": file.used or None,
                "link_to": None if source.real == file.path else source.real,
            }
        )
    rows += [
        _sizes(each.whole, each.load, each.load.size, each.catalog.warn_above)
        | {"loader": survey.loader.name, "path": each.label, "loads": "start-up"}
        for survey in surveys
        for each in survey.listings
    ]
    order = [survey.loader.name for survey in surveys]
    rows.sort(key=lambda row: order.index(str(row["loader"])))
    table = pd.DataFrame(rows, columns=list(_FILE_COLUMNS)).astype(_FILE_COLUMNS)
    return table.drop(columns=[name for name in _RARE_COLUMNS if table[name].isna().all()])


def _sizes(
    data: bytes, load: Load, size: int, warn_above: int | None, soft_cap: int | None = None
) -> dict[str, object]:
    if load.lost_bytes:
        status = "over the soft cap" if soft_cap and size > soft_cap else "over"
    elif load.share is None:
        status = "warned of" if warn_above and size > warn_above else "no cap"
    else:
        status = "near" if load.share >= NEAR else "ok"
    return {
        "bytes": len(data),
        "loaded_bytes": len(load.text),
        "lost_bytes": load.lost_bytes,
        "share_of_cap": load.share,
        "limit": load.limit,
        "status": status,
        "lines": cuts.count_lines(data),
        "loaded_lines": cuts.count_lines(load.text) if load.whole_lines is None else load.whole_lines,
    }


def costs(
    surveys: list[Survey], files: list[MemoryFile], tokens: Callable[[list[bytes]], int]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables `agents` and `subagents`. A sub-agent starts with what its agent does, and its own memory."""
    agents, subagents = [], []
    for survey in surveys:
        name = survey.loader.name
        own = [file for file in files if file.loader.name == name]
        first = [file for file in own if file.source.when == "start-up"]
        texts = [*(file.context for file in first), *(each.load.text for each in survey.listings)]
        size, from_lists = sum(map(len, texts)), sum(each.load.lost_bytes for each in survey.listings)
        lost, lost_first = (from_lists + sum(file.load.lost_bytes for file in some) for some in (own, first))
        agents.append((name, size, tokens(texts), lost, lost_first, survey.loader.version))
        subagents += [
            (
                name,
                agent,
                len(file.context),
                size + len(file.context),
                tokens([*texts, file.context]),
                file.load.lost_bytes,
            )
            for agent, file in memory_by_agent(own).items()
        ]
    sizes = ["startup_bytes", "startup_tokens", "lost_bytes"]
    return (
        pd.DataFrame(agents, columns=["loader", *sizes, "startup_lost_bytes", "version"]),
        pd.DataFrame(subagents, columns=["loader", "agent", "memory_bytes", *sizes]),
    )


def memory_by_agent(files: list[MemoryFile]) -> dict[str, MemoryFile]:
    """Where an agent has two stores, the one nearest the top is its memory."""
    deepest_first = sorted(files, key=lambda file: -file.path.count("/"))
    return dict(sorted({file.source.agent: file for file in deepest_first if file.source.agent}.items()))


def descriptions(surveys: list[Survey]) -> pd.DataFrame:
    """A row for each skill and sub-agent, longest first."""
    rows = [
        (
            survey.loader.name,
            each.catalog.kind,
            entry.name,
            len(entry.description),
            each.lengths.get(path, 0),
            path,
        )
        for survey in surveys
        for each in survey.listings
        for path, entry in sorted(each.entries.items(), key=lambda item: -len(item[1].description))
    ]
    return pd.DataFrame(rows, columns=["loader", "kind", "name", "characters", "listed_characters", "path"])


def never_loaded(surveys: list[Survey], files: list[MemoryFile]) -> pd.DataFrame:
    """What is not plainly a mistake is taken to be by design when another agent reads the file."""
    readers = {file.source.real: file.loader.title for file in files}
    rows = []
    for survey in surveys:
        own = [file for file in files if file.loader.name == survey.loader.name]
        for path, (reason, intent, may_be_reference) in sorted(survey.unloaded.items()):
            name = path.rpartition("/")[2].encode("utf-8", "surrogateescape")
            naming = (
                next((file.path for file in own if name in file.load.text), None)
                if may_be_reference
                else None
            )
            if intent == "unclear" and (reader := readers.get(survey.tree.file(path) or "")):
                reason, intent = f"{reason}; {reader} reads it", "by design"
            elif naming:
                reason, intent = f"{reason}; {naming} names it, so the agent may open it", "by design"
            rows.append((survey.loader.name, path, intent, reason))
    rows.sort(key=lambda row: ("meant to load", "unclear", "by design").index(row[2]))
    return pd.DataFrame(rows, columns=["loader", "path", "intent", "reason"])


def garbled(files: list[MemoryFile]) -> pd.DataFrame:
    """The files that are not UTF-8, each with the first line that is not."""
    rows = []
    for file in distinct(files):
        try:
            file.data.decode()
        except UnicodeDecodeError as error:
            rows.append((file.path, file.data.count(b"\n", 0, error.start) + 1))
    return pd.DataFrame(rows, columns=["path", "line"])


def stores(tree: Tree, surveys: list[Survey]) -> pd.DataFrame:
    """An agent that is started in a subfolder makes a second store there, and never sees the first."""
    names = tree.under("") if any(survey.loader.has_subagents for survey in surveys) else []
    return pd.DataFrame(sorted(set(filter(None, map(loaders.store_of, names)))), columns=["agent", "folder"])
