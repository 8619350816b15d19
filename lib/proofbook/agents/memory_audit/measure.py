"""The call `memory_audit`, and its result."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Literal

import pandas as pd
from matplotlib.figure import Figure

from proofbook.agents.loading import budget, examples, loaders, projects, tokens
from proofbook.agents.loading.loaders import claude_code, house_rule
from proofbook.agents.loading.parts import Loader
from proofbook.agents.loading.projects import Project
from proofbook.agents.loading.survey import Survey
from proofbook.agents.memory_audit import archive, figures, loaded, pointers, spans, upkeep, wording
from proofbook.agents.memory_audit.inputs import declare
from proofbook.agents.memory_audit.previous import over_before
from proofbook.base import uses
from proofbook.base.errors import InputError, unknown
from proofbook.base.results import Result
from proofbook.base.schemas import validated

_LONGEST_TITLE = 195


@dataclass(frozen=True, repr=False, eq=False)
class MemoryAudit(Result):
    """What each coding agent loads of a project's memory, and what it loses.

    Its tables are the attributes named in `TABLES`. `previous` says which audit the plan looked back to.

    Examples
    --------
    >>> audit = pb.memory_audit()
    >>> audit.files.groupby("loader")["lost_bytes"].sum().to_dict()
    {'claude-code': 4088, 'codex': 0}
    """

    TABLES: ClassVar[dict[str, str]] = {
        "agents": "What each agent starts with, and all that it cuts",
        "subagents": "What each sub-agent with a memory starts with",
        "files": "Every file that each agent reads",
        "never_loaded": "Files that an agent passes over, and why",
        "descriptions": "Skills and sub-agents that are listed at start-up",
        "lost_headings": "Headings in the part that is cut",
        "plan": "Files over their cap, and what archiving would do",
        "moves": "The entries that would move",
        "fates": "What would become of each span of those files",
        "pointers": "Links, imports and quotations",
        "stores": "Sub-agents' memory folders",
        "garbled": "Files that are not UTF-8",
        "required": "Required phrases",
        "drift": "Bytes against the baseline",
        "cadence": "Recurring duties",
        "spans": "Every span, in bytes",
    }

    agents: pd.DataFrame
    subagents: pd.DataFrame
    files: pd.DataFrame
    never_loaded: pd.DataFrame
    descriptions: pd.DataFrame
    lost_headings: pd.DataFrame
    plan: pd.DataFrame
    fates: pd.DataFrame
    pointers: pd.DataFrame
    stores: pd.DataFrame
    garbled: pd.DataFrame
    required: pd.DataFrame
    drift: pd.DataFrame
    cadence: pd.DataFrame
    spans: pd.DataFrame
    previous: str | None
    scope: dict[str, Any]

    @property
    def moves(self) -> pd.DataFrame:
        return self.fates[self.fates["fate"] == "move"].drop(columns="fate").reset_index(drop=True)

    @property
    def finding(self) -> str:
        if self.agents.empty or (self.files.empty and self.scope["loader"] != "auto"):
            return wording.nothing_found(self.scope["loader"])
        return (
            f"{self._cost(self.agents)}. {wording.subagent_cost(self.subagents)}{wording.loss(self.files)}."
        )

    def costs(self) -> pd.DataFrame:
        """`startup_tokens` and `lost_bytes` over all agents, then of each agent and sub-agent, a row each."""
        return budget.costs(self.agents, self.subagents)

    def plot(self) -> Figure:
        title = self.finding
        if len(title) > _LONGEST_TITLE:
            heaviest = self.agents.nlargest(1, "startup_tokens")
            title = f"{self._cost(heaviest)}. {wording.loss(self.files, most_named=1)}"
        return figures.startup(self.agents, self.subagents, self.files, title.removesuffix("."))

    def _cost(self, agents: pd.DataFrame) -> str:
        return wording.cost(agents, self.scope["window_tokens"], "bytes_per_token" in self.scope)


def memory_audit(
    repo: str | Path | None = None,
    *,
    revision: str | None = None,
    loader: loaders.Name = "auto",
    folder: str | Path = "",
    window_tokens: int = tokens.WINDOW_TOKENS,
    bytes_per_token: float = tokens.BYTES_PER_TOKEN,
    tokenizer: str | Path | None = None,
    cap_bytes: int = house_rule.CAP_BYTES,
    soft_cap_bytes: int = house_rule.SOFT_CAP_BYTES,
    index_cap_bytes: int = house_rule.INDEX_CAP_BYTES,
    keep_newest: int = 5,
    newest: Literal["auto", "bottom", "top"] = "auto",
    protect: str | Sequence[str] = archive.PROTECT,
    previous: str | Path | None = None,
    required: Mapping[str, str | Sequence[str]] | None = None,
    baseline: Mapping[str, int] | None = None,
    cadence: Sequence[Any] | Mapping[str, Any] | pd.DataFrame | None = None,
    as_of: int | str | Sequence[int | str] | None = None,
) -> MemoryAudit:
    """Measures what each coding agent loads of a project's instructions and memory. It only reads.

    Parameters
    ----------
    repo
        A work tree, a bare repository or a plain folder. Without it, an invented example.
    revision
        The commit to audit. By default the files on disk, or a bare repository's HEAD.
    loader
        Whose rules apply. "auto" is each agent that the project uses, and "bytes" is a house rule.
    folder
        The folder of the project in which the agents start.
    window_tokens
        The context window, on which some agents' budget for skills depends.
    bytes_per_token, tokenizer
        The ratio by which tokens are estimated, or a `tokenizer.json` that counts them.
    cap_bytes, soft_cap_bytes, index_cap_bytes
        For the loader "bytes": the cap of a MEMORY.md, a second mark, and the cap of an archive's index.
    keep_newest, newest, protect
        The archive plan never moves this many entries at that end of a log, nor one with such a phrase.
    previous
        The last audit, as a run folder or a git revision. By default the commit before.
    required
        The phrases that must load, by sub-agent, path or loader.
    baseline
        Each sub-agent's earlier size in bytes.
    cadence, as_of
        Duties, each with `duty`, `period` and `last`, and the checkpoint or date at which they are judged.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("AGENTS.md").write_bytes(b"Run the tests.\\n" * 3_000)
    >>> pb.memory_audit(".").agents[["loader", "startup_bytes", "lost_bytes"]]
      loader  startup_bytes  lost_bytes
    0  codex          32768       12232
    """
    if keep_newest < 0:
        raise InputError("keep_newest cannot be negative")
    if newest not in ("auto", "bottom", "top"):
        raise InputError(unknown("newest", newest, ["auto", "bottom", "top"]))
    phrases = validated(list[str], upkeep.as_list(protect), "protect")
    tokens.check_estimate(window_tokens, bytes_per_token, tokenizer)
    count = _token_count(tokenizer, bytes_per_token)
    root = repo
    example: dict[str, Any] = {}
    if root is None:
        root, example = examples.built(uses.path("example", None, or_example="memory_audit/repository.yaml"))
    project = projects.open_project(root, revision)
    tree, folder = project.tree, projects.start_folder(project.tree, folder)
    caps = {"cap_bytes": cap_bytes, "soft_cap_bytes": soft_cap_bytes, "index_cap_bytes": index_cap_bytes}
    chosen = _chosen(project, loader, folder, caps)

    surveys = [Survey(tree, each, folder, window_tokens, everywhere=True) for each in chosen]
    files = loaded.measure(surveys)
    agents, subagents = loaded.costs(surveys, files, count)
    followed = pointers.follow(tree, surveys, files)
    over, earlier = over_before(previous, project, chosen, files)
    plan, fates = archive.plan(files, over, phrases, keep_newest, newest)
    # The example's own rules are about Claude Code's sub-agents.
    example = example if any(each.has_subagents for each in chosen) else {}
    audit = MemoryAudit(
        agents=agents,
        subagents=subagents,
        files=loaded.files_table(surveys, files, project.committed([file.source.real for file in files])),
        never_loaded=loaded.never_loaded(surveys, files),
        descriptions=loaded.descriptions(surveys),
        lost_headings=spans.lost_headings(files),
        plan=plan,
        fates=fates,
        pointers=followed,
        stores=loaded.stores(tree, surveys),
        garbled=loaded.garbled(files),
        required=upkeep.coverage(
            surveys, files, example.get("required", {}) if required is None else required
        ),
        drift=upkeep.drift(files, example.get("baseline", {}) if baseline is None else baseline),
        cadence=upkeep.duties(
            example.get("cadence", []) if cadence is None else cadence, as_of or example.get("as_of")
        ),
        spans=spans.spans_table(files),
        previous=earlier,
        scope={"loader": loader, "read": project.state, "window_tokens": window_tokens}
        | ({"tokens": "counted by the tokenizer"} if tokenizer else {"bytes_per_token": bytes_per_token})
        | ({"folder": folder} if folder else {})
        | (caps if loader == "bytes" else {}),
    )
    if repo is not None:
        declare(project, revision, surveys, loader == "auto")
    return audit


def _chosen(project: Project, name: str, folder: str, caps: dict[str, int]) -> list[Loader]:
    chosen = [house_rule.loader(**caps)] if name == "bytes" else loaders.chosen(name, project.tree)
    if project.is_auto_memory and name in ("auto", "claude-code"):
        chosen = [claude_code.AUTO_MEMORY_FOLDER]
    defaults = inspect.signature(house_rule.loader).parameters
    changed = {key: value != defaults[key].default for key, value in caps.items()}
    loaders.refuse_ignored(name, chosen, folder=folder, **changed)
    return chosen


def _token_count(tokenizer: str | Path | None, bytes_per_token: float) -> Callable[[list[bytes]], int]:
    if not tokenizer:
        return lambda texts: tokens.estimated(sum(map(len, texts)), bytes_per_token)
    count = cache(tokens.token_counter(uses.path("tokenizer", tokenizer)))
    return lambda texts: sum(map(count, texts))
