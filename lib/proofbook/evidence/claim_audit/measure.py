"""The call `claim_audit`, and its result."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from matplotlib.figure import Figure

from proofbook.base import uses
from proofbook.base.errors import InputError
from proofbook.base.findings import Check
from proofbook.base.results import Result
from proofbook.base.spellings import parse_date
from proofbook.base.terminal import progress
from proofbook.evidence.claim_audit import checks, drafts, figures, pins
from proofbook.evidence.claim_audit.claims import Claims, read_claims
from proofbook.evidence.claim_audit.evidence_files import EvidenceFiles
from proofbook.evidence.claim_audit.proposals import Proposer
from proofbook.evidence.claim_audit.readings import Reader, command_paths
from proofbook.evidence.claim_audit.reports import Mention, decimal_mark, read_report
from proofbook.evidence.claim_audit.verdicts import Finding, judge
from proofbook.evidence.commands import check_time_limit
from proofbook.evidence.entries import inside

_EXAMPLE_DAY = "2026-03-07"
_AS_WRITTEN = ["id", "kind", "text", "against", "claimed", "decision"]
_AS_FOUND = ["source", "verdict", "measured", "difference", "decision_changes", "evidence"]


@dataclass(frozen=True, repr=False, eq=False)
class ClaimAudit(Result):
    """What `claim_audit` found. Each table is an attribute, and `scope` says what they hold for.

    Parameters
    ----------
    entries
        Every entry of the claims file, as written and as found. `claims`, `statements`, `decisions` and
        `falsification_log` are views of it.
    rerun_differences
        Each cell that differs in a rerun.
    numbers
        Each number of the report, with the claim that audits it. `None` with no report.
    draft
        The text of a claims file for the numbers that have no claim yet.
    pin, frozen
        Whether this is the folder that was meant, and whether it stands as at the pinned commit.

    Examples
    --------
    >>> pb.claim_audit().decisions["decision_changes"].tolist()
    [False]
    """

    TABLES: ClassVar[dict[str, str]] = {
        "claims": "each entry's verdict and evidence",
        "statements": "each entry as written",
        "decisions": "each decision that rests on a claim",
        "falsification_log": "each attempt at breaking a conclusion",
        "rerun_differences": "each cell that differs in a rerun",
        "numbers": "each number of the report",
        "unaudited": "each number that no claim measures",
    }

    entries: pd.DataFrame
    rerun_differences: pd.DataFrame
    numbers: pd.DataFrame | None
    draft: str
    pin: Check
    frozen: Check
    scope: dict[str, Any]

    @property
    def claims(self) -> pd.DataFrame:
        return self.entries[["id", "verdict", "claimed", "measured", "difference", "evidence"]]

    @property
    def statements(self) -> pd.DataFrame:
        return self.entries[["id", "kind", "text", "source"]]

    @property
    def decisions(self) -> pd.DataFrame:
        columns = ["id", "claimed", "measured", "decision", "decision_changes"]
        return self.entries.dropna(subset="decision")[columns]

    @property
    def falsification_log(self) -> pd.DataFrame:
        return self.entries.query("kind == 'attempt'")[["id", "verdict", "against", "claimed", "measured"]]

    @property
    def unaudited(self) -> pd.DataFrame | None:
        if self.numbers is None:
            return None
        return self.numbers.query("not audited")[["line", "number", "sentence", "proposed"]]

    @property
    def finding(self) -> str:
        if self.numbers is not None and self.entries.empty:
            return f"{checks.report_finding(self.numbers)}."
        return f"{checks.finding(self.entries)}."

    def plot(self) -> Figure:
        if self.numbers is not None and self.entries.empty:
            return figures.report_numbers(self.numbers)
        return figures.claim_verdicts(self.entries)


def claim_audit(
    claims: str | Path | None = None,
    *,
    report: str | Path | None = None,
    root: str | Path | None = None,
    allow_commands: bool = False,
    timeout_seconds: float = 60,
    today: str | date | None = None,
) -> ClaimAudit:
    """Measures each claim of a report again, from its primary source.

    Parameters
    ----------
    claims
        A YAML file of claims. With neither this nor `report`, the bundled example.
    report
        A Markdown report, whose numbers are found, paired with the claims and otherwise drafted as claims.
    root
        The folder where paths start. By default that of `claims`, or else of `report`.
    allow_commands
        Whether to run the commands in the claims file, with your own rights.
    timeout_seconds
        For each command.
    today
        The day that `days_since` counts to. By default the real one.

    Examples
    --------
    >>> pb.claim_audit().claims.query("verdict == 'broke'")["id"].tolist()
    ['archived-on-disk', 'size-after', 'pass-rate-trend']
    """
    check_time_limit(timeout_seconds)
    if not claims and not report:
        if root:
            raise InputError("root is given without claims; name the claims file or the report too")
        claims, root = uses.example("claim_audit/claims.yaml"), uses.example("claim_audit/project")
        today = today or _EXAMPLE_DAY
    given = [uses.path(role, path) for role, path in [("claims", claims), ("report", report)] if path]
    files = EvidenceFiles(Path(root).expanduser() if root else given[0].parent, beside=given)
    written = read_claims(given[0]) if claims else Claims.model_construct(claims=[])
    mentions, day = read_report(given[-1]) if report else None, _day(today)

    paths = _measured_paths(written, files, allow_commands)
    pin, commit = pins.check_pin(files, written.pin), pins.pinned_commit(files.root, written.pin)
    before = pins.drift(files.root, commit, paths) if commit else []
    with ExitStack() as stack:
        reader = Reader(files, stack, allow_commands, timeout_seconds, day, written.decimal)
        findings = _findings(written, files, reader, claims)
    after = pins.drift(files.root, commit, paths) if commit else []
    numbers, draft = (
        (None, "") if mentions is None else _numbers(mentions, given[-1], written, findings, files)
    )

    files.record_use()
    uses.never_reuse("it reads a work tree")
    if reader.used_today and not today:
        uses.settled("today", str(day))
    scope = {
        "entries": len(findings),
        "report": given[-1].name if report else None,
        "pinned_commit": commit,
        "today": str(day) if reader.used_today else None,
        "allow_commands": allow_commands,
    }
    return ClaimAudit(
        _entry_table(findings),
        _rerun_table(findings),
        numbers,
        draft,
        pin,
        pins.check_frozen(commit, len(paths), before, after),
        {name: value for name, value in scope.items() if value is not None},
    )


def _day(today: str | date | None) -> date:
    try:
        return date.fromisoformat(parse_date(str(today))) if today else date.today()
    except ValueError:
        raise InputError("today is not a day; write it as YYYY-MM-DD") from None


def _measured_paths(claims: Claims, files: EvidenceFiles, allow_commands: bool) -> list[str]:
    paths = {name for claim in claims.claims for name in claim.files}
    for leaf in (leaf for claim in claims.claims for measure in claim.measure for leaf in measure.leaves()):
        if not leaf.command:
            paths.add(leaf.path)
        elif allow_commands:
            paths.update(command_paths(files, leaf.command))
    return sorted(paths)


def _findings(claims: Claims, files: EvidenceFiles, reader: Reader, source: object) -> list[Finding]:
    findings = []
    for claim in progress(claims.claims, "claims"):
        try:
            findings.append(judge(claim, files, reader, claims.decimal))
        except InputError as error:
            raise InputError(f"{source}: claim {claim.id!r}: {error}") from None
    return findings


def _numbers(
    mentions: Sequence[Mention],
    report: Path,
    claims: Claims,
    findings: Sequence[Finding],
    files: EvidenceFiles,
) -> tuple[pd.DataFrame, str]:
    """The table of a report's numbers, and the draft."""
    real = inside(report.parent, report.name) or report
    name = Path(real.relative_to(files.root) if real.is_relative_to(files.root) else report.name)
    decimal = claims.decimal or decimal_mark(mentions)
    paired = drafts.pair(mentions, claims.claims, name.as_posix(), decimal)
    verdicts = {finding.claim.id: finding.verdict for finding in findings}
    proposer = Proposer(files, name.parent.as_posix())
    rows, unclaimed = [], []
    for at, mention in enumerate(mentions):
        claim = paired.get(at)
        is_audited = bool(claim and claim.measure)
        proposal = None if is_audited else proposer.measure(mention)
        found = (claim.id, verdicts[claim.id]) if claim else (None, None)
        rows.append(
            (
                mention.line,
                mention.claimed,
                mention.sentence,
                is_audited,
                *found,
                drafts.in_one_line(proposal),
            )
        )
        if claim is None:
            unclaimed.append((mention, proposal))
    table = pd.DataFrame(
        rows, columns=["line", "number", "sentence", "audited", "claim", "verdict", "proposed"]
    )
    return table.astype({"audited": bool}), drafts.draft(unclaimed, name.as_posix(), decimal, set(verdicts))


def _entry_table(findings: Sequence[Finding]) -> pd.DataFrame:
    rows = [
        (
            *(getattr(each.claim, key) for key in _AS_WRITTEN),
            ", ".join(each.claim.source),
            each.verdict,
            _whole_as_int(each.measured),
            _whole_as_int(each.difference),
            each.decision_changes,
            each.evidence,
        )
        for each in findings
    ]
    return pd.DataFrame(rows, columns=_AS_WRITTEN + _AS_FOUND, dtype=object)


def _whole_as_int(value: float | str | None) -> int | float | str | None:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _rerun_table(findings: Sequence[Finding]) -> pd.DataFrame:
    rows = [
        (finding.claim.id, each.cell, each.first, each.second)
        for finding in findings
        for each in finding.differences
    ]
    return pd.DataFrame(rows, columns=["id", "cell", "first", "second"])
