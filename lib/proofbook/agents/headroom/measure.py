"""The call `headroom`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from proofbook.agents.headroom import claims, history
from proofbook.agents.headroom import logs as run_logs
from proofbook.agents.headroom import transcripts as agent_logs
from proofbook.agents.headroom.result import Headroom
from proofbook.agents.headroom.series import Direction, read_points, tightest, with_steps
from proofbook.agents.loading import loaders, projects, tokens, trees
from proofbook.base import uses
from proofbook.base.errors import InputError, unknown
from proofbook.base.files import read_yaml
from proofbook.base.phrases import listed
from proofbook.base.tables import TableLike

_LOGGING_AGENTS = {name: loaders.TITLES[name] for name in ("claude-code", "codex")}


def headroom(
    repo: str | Path | None = None,
    *,
    transcripts: str | Path | None = None,
    logs: str | Path | None = None,
    series: TableLike | None = None,
    revision: str | None = None,
    loader: loaders.Name = "auto",
    files: str | Sequence[str] | None = None,
    agent: str | None = None,
    folder: str | Path = "",
    project: str | None = None,
    log_files: str | Sequence[str] | None = None,
    window_tokens: int | None = None,
    bytes_per_token: float = tokens.BYTES_PER_TOKEN,
    tokenizer: str | Path | None = None,
    target_tokens: int | None = None,
    expect: Direction | None = None,
    claimed: claims.Claimed | None = None,
) -> Headroom:
    """How much of the context window is left for work, over time. With no source it reads the example.

    Parameters
    ----------
    repo
        A git repository, whose history gives an estimate at each commit.
    transcripts
        A folder of Claude Code's or Codex's own logs, or one log. With `repo` too, the estimate is set beside it.
    logs
        Or a folder of run folders that print ``measured_headroom : N tok``.
    series
        Or a table of `label` and `headroom`, as a file or a DataFrame.
    revision
        The last commit to measure; HEAD by default.
    loader
        The agent to follow. "auto" follows each that the project uses.
    files
        Git globs of the files to follow, instead of what a loader reads.
    agent
        The sub-agent whose memory counts; by default the largest at each commit.
    folder
        The folder of the repository in which the agent starts.
    project
        Keeps the transcripts of agents that worked in or under a folder of this name.
    log_files
        Git globs that narrow the scan of `logs`. They match at any depth.
    window_tokens
        The context window. By default 200,000, or what the transcripts show.
    bytes_per_token
        For the estimate of tokens from bytes.
    tokenizer
        A Hugging Face ``tokenizer.json`` that counts a repository's tokens instead.
    target_tokens
        The headroom that should be left.
    expect
        "falling" or "rising": the direction that no step should go against.
    claimed
        The points that someone cited: labels, a mapping of each to the value that they quoted, or a DataFrame
        of `label` and `headroom`.

    Examples
    --------
    >>> points = pd.DataFrame({"label": ["S1", "S2", "S5"], "headroom": [190_000, 186_000, 171_000]})
    >>> pb.headroom(series=points).finding
    'Headroom fell from 190,000 to 171,000 tokens between S1 and S5, with no reversal.'
    """
    sources = {"repo": repo, "transcripts": transcripts, "logs": logs, "series": series}
    given = [name for name, value in sources.items() if value is not None]
    _check_settings(loader, expect, window_tokens, bytes_per_token, tokenizer)
    _check_sources(
        given,
        repo={
            "revision": revision,
            "files": files,
            "agent": agent,
            "folder": folder,
            "tokenizer": tokenizer,
            "bytes_per_token": bytes_per_token != tokens.BYTES_PER_TOKEN,
        },
        transcripts={"project": project},
        logs={"log_files": log_files},
    )
    if transcripts is None:
        _check_loader_and_window(loader, window_tokens, has_repo=repo is not None, has_files=bool(files))
    found: dict[str, Any] = {}
    if repo is not None:
        window = window_tokens or tokens.WINDOW_TOKENS
        options = {
            "agent": agent,
            "folder": folder,
            "window_tokens": window,
            "bytes_per_token": bytes_per_token,
        }
        found = _from_repo(
            trees.folder(repo), revision, loader, projects.checked_globs("files", files), tokenizer, options
        )
    if transcripts is not None:
        found |= _from_transcripts(transcripts, loader, project, window_tokens, found)
    elif logs is not None:
        wanted = projects.checked_globs("log_files", log_files)
        readings = run_logs.read_logs(uses.path("logs", logs, patterns=run_logs.patterns(wanted)), wanted)
        found = {"points": run_logs.points(readings).assign(loader="logs"), "readings": readings}
    elif repo is None:
        table = uses.table("series", series, or_example="headroom/series.csv")
        found = {"points": read_points(table).assign(loader="series")}
    if not given:
        example = read_yaml(uses.path("settings", None, or_example="headroom/settings.yaml"))
        expect, claimed = expect or example["expect"], example["claimed"] if claimed is None else claimed
        target_tokens = int(example["target_tokens"]) if target_tokens is None else target_tokens

    points = found.pop("points")
    steps = with_steps(points, expect)
    line = steps[steps["loader"] == tightest(steps)]
    scope = found.pop("scope", None) or {"span": f"{line['label'].iloc[0]} to {line['label'].iloc[-1]}"}
    return Headroom(
        steps,
        scope | {"source": listed(given) or "series"},
        expect,
        target_tokens,
        claim=claims.compare(line, claimed),
        largest_steps=_largest_steps(line, points),
        **found,
    )


def _check_sources(given: list[str], **parameters_of: dict[str, object]) -> None:
    if len(given) > 1 and given != ["repo", "transcripts"]:
        raise InputError(
            f"{listed(given)} are each a source of the series; give one, or repo with transcripts"
        )
    for source, parameters in parameters_of.items():
        if source not in given and (idle := [name for name, value in parameters.items() if value]):
            raise InputError(
                f"{listed(idle)} would have no effect without {source}; give {source}, or leave it out"
            )


def _check_loader_and_window(loader: str, window_tokens: int | None, has_repo: bool, has_files: bool) -> None:
    """A file of parameters may name the usual agent and window beside any source."""
    if loader not in ("auto", "claude-code") and (has_files or not has_repo):
        cause = "since files takes its place" if has_files else "without repo or transcripts"
        raise InputError(f"loader would have no effect {cause}; leave it out")
    if window_tokens not in (None, tokens.WINDOW_TOKENS) and not has_repo:
        raise InputError("window_tokens would have no effect without repo or transcripts; leave it out")


def _check_settings(
    loader: str,
    expect: str | None,
    window_tokens: int | None,
    bytes_per_token: float,
    tokenizer: str | Path | None,
) -> None:
    if loader not in get_args(loaders.Name):
        raise InputError(unknown("loader", loader, get_args(loaders.Name)))
    if expect is not None and expect not in get_args(Direction):
        raise InputError(f"expect: {unknown('direction', expect, get_args(Direction))}")
    tokens.check_estimate(
        tokens.WINDOW_TOKENS if window_tokens is None else window_tokens, bytes_per_token, tokenizer
    )


def _from_repo(
    repo: Path,
    revision: str | None,
    loader: loaders.Name,
    files: list[str],
    tokenizer: str | Path | None,
    options: dict[str, Any],
) -> dict[str, Any]:
    commit = uses.repository("repo", repo, revision)
    if files and (idle := [name for name in ("agent", "folder") if options[name]]):
        raise InputError(
            f"{listed(idle)} would have no effect, since files takes the loader's place; leave one out"
        )
    chosen = []
    if not files:
        tree = trees.at_commit(repo, commit)
        chosen = loaders.chosen(loader, tree)
        options = options | {"folder": projects.start_folder(tree, options["folder"])}
    if chosen:
        loaders.refuse_ignored(loader, chosen, agent=options["agent"], folder=options["folder"])
    counter = tokens.token_counter(uses.path("tokenizer", tokenizer)) if tokenizer else None
    past = history.read_history(repo, commit, chosen, files, count_tokens=counter, **options)
    return {
        "points": past.points.assign(headroom=options["window_tokens"] - past.points["tokens"]),
        "agents": past.agents,
        "subagents": past.subagents,
        "files": past.files,
        "names": {each.name: loaders.TITLES[each.name] for each in chosen},
        "is_estimate": counter is None,
        "is_shallow": past.is_shallow,
        "commits": past.points["label"].nunique(),
        "scope": {
            "hot_files": files
            or [f"{each.name} {each.version}" if len(chosen) == 1 else each.name for each in chosen],
            "window_tokens": options["window_tokens"],
            "tokens": "counted by the tokenizer"
            if counter
            else f"estimated at {options['bytes_per_token']:g} bytes each",
        }
        | {name: options[name] for name in ("agent", "folder") if options[name]},
    }


def _from_transcripts(
    transcripts: str | Path,
    loader: str,
    project: str | None,
    window_tokens: int | None,
    estimated: dict[str, Any],
) -> dict[str, Any]:
    """`estimated` is what the repository gave, if there was one."""
    if loader not in ("auto", *_LOGGING_AGENTS):
        raise InputError(
            f"transcripts are read for claude-code and codex, not for {loader}; leave loader out"
        )
    path = uses.path("transcripts", transcripts, patterns=agent_logs.PATTERNS)
    read = agent_logs.read_transcripts(path, loader, project, window_tokens)
    points, last = agent_logs.startup_points(read.turns), agent_logs.last_startups(read.turns)
    is_main = last["agent"] == agent_logs.MAIN
    windows = sorted(set(read.turns["window_tokens"].tolist()))
    scope = {"window_tokens": windows if windows[1:] else windows[0], "tokens": "as the agents logged them"}
    found = {
        "points": points,
        "turns": read.turns,
        "unread": read.unread,
        "projects": read.projects,
        "names": estimated.get("names", {}) | _LOGGING_AGENTS,
        "is_estimate": False,
        "scope": scope | ({"project": project} if project else {}),
    }
    if estimated:
        found["scope"]["estimate"] = estimated["scope"]["tokens"]
        by_loader = bool(estimated["names"])
        return found | {"estimates": agent_logs.beside_estimates(points, estimated["points"], by_loader)}
    if last.empty:
        return found
    return found | {
        "agents": last[is_main].drop(columns="agent").reset_index(drop=True),
        "subagents": last[~is_main].reset_index(drop=True),
    }


def _largest_steps(line: pd.DataFrame, points: pd.DataFrame) -> pd.DataFrame:
    """The commits that raised and lowered the cost of start-up the most."""
    if "subject" not in points:
        return pd.DataFrame()
    steps = line.assign(tokens=-line["step"].fillna(0), commit=line["label"], subject=points["subject"])
    rise = steps[steps["tokens"] > 0].nlargest(1, "tokens").assign(change="rise")
    clean_up = steps[steps["tokens"] < 0].nsmallest(1, "tokens").assign(change="clean-up")
    columns = ["change", "tokens", "commit", "date", "source", "subject"]
    return pd.concat([rise, clean_up], ignore_index=True)[columns]
