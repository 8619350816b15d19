"""The evidence behind each verdict, in words. The notebook picks the rows that are at fault."""

from collections.abc import Iterator

import pandas as pd

from proofbook.agents.loading.loaders import LOADERS, STORE, TITLES
from proofbook.agents.memory_audit.pointers import DOUBTFUL, RESOLVED
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, is_or_are, listed, shortened

_LIMITS = {
    "size": "size limit",
    "lines": "line limit",
    "shared budget": "shared budget",
    "entries": "limit on entries",
    "longest description": "limit on one description",
}


def within_cap(files: pd.DataFrame, cut: pd.DataFrame) -> Check:
    """Fails if `cut`, which is some rows of the table `files`, has any. The finding already gives the cause."""
    capped = files.dropna(subset="share_of_cap")
    if len(cut):
        where = listed(_cut(row) for _, row in cut.iterrows())
        return Check("fail", f"Over the cap, {len(cut):,} of {counted(len(capped), 'file')}: {where}.")
    if capped.empty:
        return Check("n/a", "None of the files that load has a cap.")
    fullest = capped.loc[capped["share_of_cap"].idxmax()]
    return Check(
        "pass",
        f"{counted(len(capped), 'file')} within the cap. The fullest is {_named(fullest['path'])}, "
        f"at {fullest['share_of_cap']:.0%} of {_title(fullest['loader'])}'s {_LIMITS[fullest['limit']]}.",
    )


def _cut(row: pd.Series) -> str:
    line = "" if pd.isna(row["first_lost_line"]) else f" from line {row['first_lost_line']:,}"
    shared = (
        f", of which files before it take {row['used_before']:,}" if row["limit"] == "shared budget" else ""
    )
    return f"{_named(row['path'])}{line} ({_title(row['loader'])}'s {_LIMITS[row['limit']]}{shared})"


def size_warning(files: pd.DataFrame, large: pd.DataFrame) -> Check:
    """Open if `large`, which is some rows of the table `files`, has any."""
    if len(large):
        names = listed(
            (f"{_named(str(row.path))} ({row.loaded_bytes:,} bytes)" for row in large.itertuples()), 3
        )
        agent = TITLES[large["loader"].iloc[0]]
        what = _named(large["path"].iloc[0]) if len(large) == 1 else counted(len(large), "file")
        return Check(
            "open",
            f"Loaded whole, but so large that {agent} warns: {names}.",
            f"{agent} warns of the size of {what}",
        )
    if files["loader"].isin(["claude-code", "bytes"]).any():
        return Check("pass", "Nothing is so large that Claude Code warns of it.")
    return Check("n/a", "None of these agents warns of large files.")


def all_load(files: pd.DataFrame, meant: pd.DataFrame, unclear: pd.DataFrame) -> Check:
    """Fails if there are rows of the table `never_loaded` in `meant`, and is open if there are in `unclear`."""
    if meant.empty and unclear.empty:
        return (
            Check("n/a", "No file is there to load.")
            if files.empty
            else Check("pass", "No file that looks meant to load is passed over.")
        )
    rows = pd.concat([meant, unclear]).drop_duplicates("path")
    reasons = [
        f"{TITLES[str(row.loader)]} does not load {row.path}: {row.reason}."
        for row in rows.head(3).itertuples()
    ]
    if len(rows) > len(reasons):
        reasons.append(f"The table never_loaded has {len(rows) - len(reasons):,} more.")
    names = (
        listed(rows["path"])
        if len(rows) <= 2 and rows["path"].str.len().sum() < 60
        else counted(len(rows), "file")
    )
    cause = f"{names} never {'loads' if len(rows) == 1 else 'load'}"
    return Check("fail" if len(meant) else "open", " ".join(reasons), cause)


def all_resolve(pointers: pd.DataFrame, broken: pd.DataFrame, unread: pd.DataFrame) -> Check:
    """Fails if there are rows of the table `pointers` in `broken`, and is open if there are in `unread`."""
    status = pointers["status"]
    resolved = int(status.isin(RESOLVED).sum())
    total = counted(resolved + len(broken), "pointer")
    notes = {
        "Unresolved": broken[~broken["status"].isin(["too deep", "skipped"])],
        "Too many imports deep, so never loaded": broken[broken["status"] == "too deep"],
        "Skipped for its extension": broken[broken["status"] == "skipped"],
        "Named but not found, which is not judged": pointers[status.isin(DOUBTFUL)].drop(
            broken.index, errors="ignore"
        ),
        "An import cycle": pointers[status == "cycle"],
        "Outside the project, and not followed": pointers[status == "outside"],
    }
    is_judged = bool(resolved or len(broken))
    sentences = [
        f"{resolved:,} of {total} resolve."
        if is_judged
        else "There is no link, import or quotation to judge."
    ]
    sentences += [f"{kind}: {listed(_places(rows), 3)}." for kind, rows in notes.items() if len(rows)]
    if ((broken["kind"] == "import") & (broken["status"] == "unresolved")).any():
        sentences.append("An import starts from the folder of its own file, and runs to the next space.")
    detail = " ".join(sentences)
    if len(broken):
        return Check("fail", detail, f"{len(broken):,} of {total} {is_or_are(len(broken))} broken")
    if len(unread):
        return Check("open", detail, "a symbolic link leads out of the project")
    return Check("pass" if is_judged else "n/a", detail)


def _places(rows: pd.DataFrame) -> Iterator[str]:
    for row in rows.itertuples():
        yield f"{row.path}{'' if pd.isna(row.line) else f':{row.line}'} ({shortened(str(row.target), 50)})"


def one_store_each(stores: pd.DataFrame, split: pd.DataFrame) -> Check:
    """Open if `split`, which is some rows of the table `stores`, has any."""
    if stores.empty:
        return Check("n/a", f"There is no {STORE} folder.")
    if split.empty:
        return Check("pass", f"One store for each of {counted(len(stores), 'agent')}.")
    agents = [
        f"{agent} has {'two' if len(folders) == 2 else len(folders)} stores ({listed(folders, 3)})"
        for agent, folders in split.groupby("agent")["folder"]
    ]
    detail = f"The agent {listed(agents, 3)}. What it notes in one, it does not find in another."
    return Check("open", detail, "an agent's memory is split between stores")


def in_utf8(files: pd.DataFrame, garbled: pd.DataFrame) -> Check:
    """Open if the table `garbled` has rows."""
    if len(garbled):
        where = listed(f"{row.path} (line {row.line:,})" for row in garbled.itertuples())
        detail = f"Not UTF-8, so the agent reads garbled text: {where}. Save as UTF-8."
        return Check("open", detail, "not every file is UTF-8")
    return (
        Check("n/a", "There are no files to read.") if files.empty else Check("pass", "Every file is UTF-8.")
    )


def all_covered(required: pd.DataFrame, unloaded: pd.DataFrame) -> Check:
    """Fails if `unloaded`, which is some rows of the table `required`, has any."""
    if required.empty:
        return Check("n/a", "No phrase is required.")
    misses = listed(f"{row.phrase!r} ({row.agent}: {row.status})" for row in unloaded.itertuples())
    detail = (
        f"Of {counted(len(required), 'required phrase')}, {required['in_file'].sum():,} in the file and "
        f"{required['loads'].sum():,} in the part that loads. "
        + (f"Not loaded: {misses}. " if misses else "")
        + "Padding a file with the phrases raises this share without teaching the agent anything."
    )
    cause = f"{counted(len(unloaded), 'required phrase')} {is_or_are(len(unloaded))} not loaded"
    return Check("fail", detail, cause) if misses else Check("pass", detail)


def none_overdue(cadence: pd.DataFrame, overdue: pd.DataFrame) -> Check:
    """Fails if `overdue`, which is some rows of the table `cadence`, has any."""
    if cadence.empty:
        return Check("n/a", "No duty is listed.")
    duties = counted(len(cadence), "duty", "duties")
    if overdue.empty:
        return Check("pass", f"Nothing is overdue among {duties}.")
    late = listed(
        f"{row.duty} ({row.elapsed:,} {row.unit} against {row.period:,})" for row in overdue.itertuples()
    )
    cause = f"{counted(len(overdue), 'duty', 'duties')} {is_or_are(len(overdue))} overdue"
    return Check("fail", f"Overdue, {len(overdue):,} of {duties}: {late}.", cause)


def _named(path: str) -> str:
    return f"the list of {path[1:-1]}" if path.endswith(" descriptions)") else path


def _title(loader: str) -> str:
    return LOADERS[loader].title
