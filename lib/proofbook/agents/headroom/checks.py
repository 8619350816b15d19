"""Words the evidence that the notebook's rules pick out. Each check fails, or is open, if it is given any."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from proofbook.agents.headroom.logs import DOUBTS
from proofbook.agents.headroom.result import Headroom
from proofbook.agents.headroom.series import signed
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed

_FAULTS = {
    "omitted": "leaves out {}",
    "misquoted": "misquotes {}",
    "unknown": "cites {}, which the series lacks",
}


def monotonic(result: Headroom, against: pd.DataFrame) -> Check:
    """`against` holds the points whose step goes against `expect`."""
    if result.expect is None:
        return Check("n/a", "No direction was expected; set expect to falling or rising.")
    if not (steps := int(result.series["step"].count())):
        return Check("n/a", "One point has no direction.")
    other = "rises" if result.expect == "falling" else "falls"
    if against.empty:
        return Check("pass", f"Headroom never {other} in {counted(steps, 'step')}.")
    where = listed(
        f"{row.label} ({signed(row.step)}{f' for {result.names[row.loader]}' if result.has_several else ''})"
        for row in against.itertuples()
    )
    whose = "it" if (against["loader"] == result.tightest).any() else result.whose(against["loader"].iloc[0])
    return Check(
        "fail",
        f"Headroom {other} in {len(against):,} of {counted(steps, 'step')}: at {where}.",
        f"{whose} was expected to keep {result.expect}",
    )


def target(result: Headroom, short: pd.DataFrame) -> Check:
    """`short` holds the last point of each line that ends below the target."""
    if result.target_tokens is None or result.outlook is None:
        cause = "No target_tokens was set." if result.outlook else "No start-up was measured."
        return Check("n/a", cause)
    last, goal = result.outlook.headroom, result.target_tokens
    gap = abs(last - goal)
    side = "short of" if last < goal else "above"
    detail = f"The last point, {last:,} tokens, is {gap:,} {side} the target of {goal:,}."
    if result.has_several and len(short):
        detail += f" Short of it: {listed(short['loader'].map(result.names), 7)}."
    if (estimate := result.estimate_range) and estimate[0] < goal <= estimate[1]:
        detail += " That is within the error of the ratio; a tokenizer would settle it."
    if short.empty:
        return Check("pass", detail)
    return Check("fail", detail, f"headroom is {counted(gap, 'token')} short of the target")


def within_cap(result: Headroom, cut: pd.DataFrame) -> Check:
    """`cut` holds the rows of `agents` that lose text."""
    if cut.empty:
        return Check("pass", "At the last commit, no agent cuts what it starts with.")
    names = cut["loader"].map(result.names)
    each = listed(
        (
            f"{name} drops {counted(lost, 'byte')}"
            for name, lost in zip(names, cut["lost_bytes"], strict=True)
        ),
        7,
    )
    return Check(
        "fail",
        f"At the last commit, {each}. That text takes no room, and is never read; memory-audit says which it is.",
        f"text is cut for {listed(names, 3)}",
    )


def history(result: Headroom, is_cut: bool) -> Check:
    commits = counted(result.commits, "commit")
    if not is_cut:
        return Check(
            "pass", f"The clone has its whole history, with {commits} that changed the start-up files."
        )
    return Check(
        "open",
        f"The history is cut: this is a shallow clone, which shows only {commits} of the start-up files. "
        "Run git fetch --unshallow for the rest.",
        "a shallow clone hides the earlier history",
    )


def readings(result: Headroom, doubts: pd.DataFrame) -> Check:
    """`doubts` holds the readings in the logs that could not be settled."""
    if doubts.empty:
        quoted = counted(int((result.readings["status"] == "quotation").sum()), "quotation")
        return Check("pass", f"Each checkpoint has one value of its own, besides {quoted} of earlier ones.")
    each = listed((f"{row.source} {DOUBTS.get(row.status, row.status)}" for row in doubts.itertuples()), 3)
    detail = f"{counted(len(doubts), 'reading')} in doubt: {each}."
    if (doubts["status"] == "conflict").any():
        detail += " In a conflict the series takes the last value printed."
    return Check("open", detail, "some readings in the logs are in doubt")


def transcripts(result: Headroom, unread: pd.DataFrame) -> Check:
    """`unread` holds the files of which some part could not be read."""
    if unread.empty:
        return Check("pass", f"Every line was read, and {counted(len(result.turns), 'turn')} gave a count.")
    each = listed((f"{row.file} ({row.cause})" for row in unread.itertuples()), 3)
    return Check("open", f"Not read: {each}.", f"{counted(len(unread), 'file')} could not be read whole")


def complete(claim: pd.DataFrame, faults: pd.DataFrame) -> Check:
    """`faults` holds the rows of `claim` that it got wrong or left out."""
    if claim.empty:
        return Check("n/a", "No claimed points were given.")
    span = claim[claim["status"] != "unknown"]
    wrongs = listed(
        words.format(listed(faults["label"][faults["status"] == kind], 3))
        for kind, words in _FAULTS.items()
        if (faults["status"] == kind).any()
    )
    if span.empty:
        return Check(
            "fail", f"The claim {wrongs or 'cites no point'}.", "the claim cites no point of the series"
        )
    right = f"{(claim['status'] == 'cited').sum():,} of {counted(len(span), 'point')}"
    opening = f"The claim has {right} from {span['label'].iloc[0]} to {span['label'].iloc[-1]}"
    if faults.empty:
        return Check("pass", f"{opening}.")

    told, true = _shape(span["claimed"]), _shape(span["headroom"])
    stands = told == true or (told[0] == true[0] and not told[1])
    conclusion = (
        f"Its conclusion stands: headroom {_in_words(*true)}."
        if stands
        else f"That changes its conclusion: as cited, headroom {_in_words(*told)}, but it {_in_words(*true)}."
    )
    misquoted = [
        f"{row.label} is {row.headroom:,}, not {row.claimed:,}."
        for row in span[span["status"] == "misquoted"].itertuples()
    ]
    return Check(
        "fail",
        " ".join([f"{opening}: it {wrongs}.", *misquoted[:3], *islice(_merged_steps(span), 3), conclusion]),
        f"the claim {wrongs} ({right} cited; {'its conclusion stands' if stands else 'that changes its conclusion'})",
    )


def _shape(values: pd.Series) -> tuple[int, bool]:
    """The overall direction, and whether no step goes against it."""
    steps = np.diff(values.dropna().to_numpy(int))
    return int(np.sign(steps.sum())), not (steps.max(initial=0) > 0 > steps.min(initial=0))


def _in_words(direction: int, steady: bool) -> str:
    overall = ("ends where it began", "rises", "falls")[direction]
    return (
        overall
        if not direction
        else f"{overall} {'without a reversal' if steady else 'overall, with reversals'}"
    )


def _merged_steps(span: pd.DataFrame) -> Iterator[str]:
    """Each claimed step that passes over a point, with the steps that it is made of."""
    cited = np.flatnonzero(span["status"] != "omitted")
    for gap in np.flatnonzero(np.diff(cited) > 1):
        part = span.iloc[cited[gap] : cited[gap + 1] + 1]
        step = signed(part["claimed"].iloc[-1] - part["claimed"].iloc[0])
        yield f"The claimed step of {step} is really {listed(map(signed, part['headroom'].diff()[1:]))}."
