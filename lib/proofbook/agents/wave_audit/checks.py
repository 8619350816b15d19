"""The five checks of `wave-audit`. Each reads the faults off one table, and words them."""

from collections.abc import Mapping

import pandas as pd

from proofbook.agents.wave_audit.ignores import TEAMS, Mode
from proofbook.agents.wave_audit.waves import HARVEST, PLAN, Wave
from proofbook.base.findings import Check, worst
from proofbook.base.phrases import counted, is_or_are, listed, shortened


def scaffold(wave: Wave, subs: pd.DataFrame, roles: Mapping[str, str]) -> Check:
    if not wave.is_named:
        return Check("n/a", "No wave has run.")
    if not wave.tree.is_folder(wave.folder):
        others = f" (there is {listed(sorted(wave.waves), 3)})" if wave.waves else ""
        detail = f"There is no folder {wave.folder}, so the wave has not run or its name is wrong{others}."
        return Check("open", detail, cause="there is no such wave yet")
    faults = [] if wave.has(PLAN) else [f"{PLAN} is missing"]
    faults += [f"{name} is empty" for name in subs["file"][~subs["written"]]]
    if roles:
        faults += [f"{name} names no known role" for name in subs["file"][~subs["known_role"]]]
    if faults:
        return Check("fail", f"In {wave.folder}, {listed(faults)}.", cause=listed(faults, 2))
    if subs.empty:
        return Check("pass", f"{PLAN} is there, and no sub-agent has written yet.")
    if not roles:
        detail = "No `roles` were given, so the sub files cannot be matched to them."
        return Check("open", detail, cause="no roles were given")
    return Check(
        "pass", f"{PLAN} is there, with {counted(len(subs), 'sub file')}, each with text and a known role."
    )


def ignored(wave: Wave, answers: pd.DataFrame, mode: Mode) -> Check:
    faults = answers.dropna(subset="fault").fillna({"rule": "no rule matches"})
    if len(faults):
        causes = [
            f"{listed(paths['path'], 2)} {is_or_are(len(paths))} {fault} ({rule})"
            for (fault, rule), paths in faults.groupby(["fault", "rule"], sort=False)
        ]
        more = f"; and {len(causes) - 4} more" if len(causes) > 4 else ""
        return Check("fail", f"{'; '.join(causes[:4])}{more}.", cause=shortened(causes[0], 200))
    in_wave, teams = answers["path"].map(wave.holds), answers["path"].str.startswith(TEAMS + "/")
    wave_rule, teams_rule = (listed(answers["rule"][part].dropna().unique(), 2) for part in (in_wave, teams))
    state = f"ignored ({wave_rule})" if mode == "ignored" else "tracked" if wave.has(PLAN) else "not ignored"
    own = counted(int((answers["should_be"] == "not ignored").sum()), "file")
    return Check(
        "pass",
        f"The wave is {state}, and {TEAMS}/ is ignored ({teams_rule}). Nothing is force-added, "
        f"and no rule ignores the {own} of the workflow.",
    )


def contained(wave: Wave, changes: pd.DataFrame) -> Check:
    if not wave.base and wave.subs:
        detail = "No `base` was given; name the commit before the wave to see what it changed."
        return Check("open", detail, cause="no base commit was given")
    if not wave.base:
        return Check("n/a", "There is no wave and no base to compare with.")
    status = worst(["pass", *changes["counts_as"]])
    if status == "pass":
        appended = int((changes["status"] == "appended by the harvest").sum())
        allowed = int((changes["status"] != "a report by proofbook").sum()) - appended
        return Check(
            "pass",
            f"Outside the wave, only {counted(allowed, 'allowed file')} changed since {wave.base:.10}, "
            f"and the harvest appended to {counted(appended, 'memory file')}.",
        )
    faults = changes[changes["counts_as"] != "pass"]
    sentences = [
        f"{kind[0].upper()}{kind[1:]}: {listed((f'{row.path} ({row.seen})' for row in rows.itertuples()), 3)}."
        for kind, rows in faults.groupby("status", sort=False)
    ]
    paths = listed((shortened(path, 60) for path in faults["path"][faults["counts_as"] == status]), 2)
    cause = f"{paths} {'changed' if status == 'fail' else 'may have changed'} outside the wave"
    return Check(status, " ".join(sentences), cause)


def harvested(wave: Wave, subs: pd.DataFrame, unharvested: pd.DataFrame) -> Check:
    others = listed(unharvested["wave"][unharvested["wave"] != wave.folder])
    also = f" Other waves that are not harvested: {others}." if others else ""
    if subs.empty:
        return Check("n/a", f"There is no sub file to harvest.{also}")
    faults = [f"{name} is not cited in {HARVEST}" for name in subs["file"][~subs["in_harvest"]]]
    faults = faults if wave.has(HARVEST) else [f"{HARVEST} is missing"]
    # A file of no known role has no memory to be in, which is the scaffold's fault.
    forgotten = ~subs["in_memory"] & (subs["known_role"] | ~subs["known_role"].any())
    faults += [f"{row.file} is not cited in the memory of {row.role}" for row in subs[forgotten].itertuples()]
    if faults:
        missed = int((forgotten | ~subs["in_harvest"]).sum())
        cause = f"{missed:,} of {counted(len(subs), 'sub file')} {is_or_are(missed)} not harvested"
        return Check("fail", f"{listed(faults)}.{also}", cause)
    return Check("pass", f"Each sub file is cited in {HARVEST} and in its role's memory.{also}")


def counters(counts: pd.DataFrame) -> Check:
    if counts.empty:
        return Check("n/a", "No counts of outside stores were given.")
    moved = counts[counts["before"] != counts["after"]]
    if len(moved):
        each = (f"{row.store} from {row.before:,} to {row.after:,}" for row in moved.itertuples())
        return Check("fail", f"Outside stores changed: {listed(each)}.", cause="an outside store changed")
    return Check("pass", f"The counts are equal before and after for {listed(counts['store'])}.")
