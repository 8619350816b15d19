"""Measures every entry of a claims file, and gives each its own verdict."""

import re
import shlex
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Literal

from proofbook.base.errors import InputError
from proofbook.base.findings import Check
from proofbook.base.phrases import counted
from proofbook.base.spellings import parse_date
from proofbook.base.terminal import progress
from proofbook.evidence.claim_audit import pins, reruns
from proofbook.evidence.claim_audit.claims import COMPARISONS, Claim, Claims, read_claims, split_decision
from proofbook.evidence.claim_audit.evidence_files import Holdings, Unmeasured
from proofbook.evidence.claim_audit.measures import Gauge, Reading, command_paths
from proofbook.evidence.claim_audit.quantities import Quantity, read_quantity
from proofbook.evidence.commands import check_time_limit

Verdict = Literal["held", "broke", "circular", "clock", "unmeasured"]


@dataclass(frozen=True)
class Finding:
    """`measured` and `difference` are in the claim's own unit. A trend is measured as a word."""

    claim: Claim
    verdict: Verdict
    evidence: str
    measured: float | str | None = None
    difference: float | None = None
    decision_changes: bool | None = None
    differences: list[reruns.Difference] = field(default_factory=list)


@dataclass(frozen=True)
class Audit:
    findings: list[Finding]
    pin: Check
    frozen: Check
    commit: str | None
    files: list[str]  # that the measures name, missing ones included
    today: str | None  # when a measure used it


def audit(
    claims_file: Path,
    root: Path,
    *,
    allow_commands: bool = False,
    timeout_seconds: float = 60,
    today: str | None = None,
) -> Audit:
    check_time_limit(timeout_seconds)
    claims, day = read_claims(claims_file), _day(today)
    holdings = Holdings(root)
    paths = _measured_paths(claims, holdings, allow_commands)
    pin, commit = pins.check_pin(holdings, claims.pin), pins.pinned_commit(root, claims.pin)
    before = pins.drift(root, commit, paths) if commit else []
    with ExitStack() as stack:
        gauge = Gauge(
            holdings,
            stack,
            allow_commands=allow_commands,
            seconds=timeout_seconds,
            today=day,
            decimal=claims.decimal,
        )
        findings = []
        for claim in progress(claims.claims, "claims"):
            try:
                findings.append(_finding(claim, holdings, gauge, claims.decimal))
            except InputError as error:
                raise InputError(f"{claims_file}: claim {claim.id!r}: {error}") from None
    after = pins.drift(root, commit, paths) if commit else []
    files = {name for typed in paths for name in holdings.named(typed)}
    frozen = pins.check_frozen(commit, len(paths), before, after)
    return Audit(findings, pin, frozen, commit, sorted(files), str(day) if gauge.used_today else None)


def _day(text: str | None) -> date:
    try:
        return date.fromisoformat(parse_date(text)) if text else date.today()
    except ValueError:
        raise InputError("today is not a day; write it as YYYY-MM-DD") from None


def _measured_paths(claims: Claims, holdings: Holdings, allow_commands: bool) -> list[str]:
    paths = {name for claim in claims.claims for name in claim.files}
    for leaf in (leaf for claim in claims.claims for measure in claim.measure for leaf in measure.leaves()):
        if not leaf.command:
            paths.add(leaf.path)
        elif allow_commands:
            paths.update(command_paths(holdings, leaf.command))
    return sorted(paths)


def _finding(claim: Claim, holdings: Holdings, gauge: Gauge, decimal: str | None) -> Finding:
    try:
        if claim.kind == "rerun":
            return _rerun(claim, holdings, decimal)
        if not claim.measure:
            raise Unmeasured("no measure is given")
        readings = [gauge.read(measure) for measure in claim.measure]
        finding = _trend(claim, readings, decimal) if claim.trend else _number(claim, readings[0], decimal)
    except Unmeasured as error:
        return Finding(claim, "unmeasured", str(error))
    if not _is_circular(claim, readings, holdings):
        return finding
    evidence = f"{finding.evidence}; it reads only the claim's own source"
    if finding.verdict != "held":
        evidence += ", and differs even from that"
    return replace(finding, verdict="circular", evidence=evidence, decision_changes=None)


def _is_circular(claim: Claim, readings: list[Reading], holdings: Holdings) -> bool:
    """A source may carry a place (`report.md#totals`, `report.md:12`), or be a folder or a command line."""
    if any(each.command and shlex.join(each.command) in claim.source for each in claim.measure):
        return True
    sources = set(claim.source)
    for source in claim.source:
        for typed in (source, re.sub(r"(#|:\d|,? \(?lines? \d).*", "", source).strip()):
            with suppress(Unmeasured):
                sources.update([holdings.name(typed)] * bool(typed))
    folders = tuple(f"{source}/" for source in sources)
    return all(name in sources or name.startswith(folders) for each in readings for name in each.reads)


def _verdict(claim: Claim, agrees: bool) -> Verdict:
    return "held" if agrees else "clock" if claim.clock else "broke"


def _quantity(text: str, decimal: str | None, against: Reading | None = None) -> Quantity:
    count, size = (against.is_count, against.is_size) if against else (False, False)
    try:
        return read_quantity(text, count=count, size=size, decimal=decimal)
    except ValueError as error:
        raise InputError(f'{text!r} {error}; set decimal: "." or "," at the top of the file') from None


def _number(claim: Claim, reading: Reading, decimal: str | None) -> Finding:
    claimed = _quantity(claim.claimed or "", decimal, reading)
    allowed = _allowed(claim.tolerance, claimed, reading, decimal)
    gap = reading.value - claimed.value
    if abs(gap) > allowed and claimed.is_percent and claim.measure[0].percent is None:
        _refuse_bare_percentage(reading, claimed, allowed)
    changes = None
    if claim.decision:
        sign, text = split_decision(claim.decision)
        threshold, decide = _quantity(text, decimal, reading), COMPARISONS[sign]
        if claimed.scale != 1 and not threshold.unit:
            raise InputError(f"claimed is in {claimed.unit}; give the decision a unit too")
        changes = decide(claimed.value, threshold.value) != decide(reading.value, threshold.value)
    measured, difference = float(reading.value / claimed.scale), float(gap / claimed.scale)
    return Finding(
        claim, _verdict(claim, abs(gap) <= allowed), reading.evidence, measured, difference, changes
    )


def _allowed(text: str | None, claimed: Quantity, reading: Reading, decimal: str | None) -> Decimal:
    """A bare tolerance is in the claim's unit. One in percent is relative, or in points for a percentage."""
    if text is None:
        return claimed.rounding
    # Beside 30 kB, a bare 1.500 is no count of bytes.
    tolerance = _quantity(text, decimal, reading if claimed.scale == 1 else replace(reading, is_count=False))
    if claimed.is_percent or not tolerance.unit:
        return abs(tolerance.number * claimed.scale)
    return abs(tolerance.value * (claimed.value if tolerance.is_percent else 1))


def _refuse_bare_percentage(reading: Reading, claimed: Quantity, allowed: Decimal) -> None:
    """A bare 92 is 92% or 9,200%. To guess would break a true claim, or pass one that is 100 times off."""
    gap_if_percent = abs(reading.value / 100 - claimed.value)
    is_nearer = abs(reading.value) > 1 and gap_if_percent < abs(reading.value - claimed.value)
    if not reading.is_percent and (gap_if_percent <= allowed or is_nearer):
        raise Unmeasured(
            f"{reading.evidence} is {reading.value:.6g}, which could be a percentage or a fraction; "
            "give the measure percent: true or false"
        )


def _trend(claim: Claim, readings: list[Reading], decimal: str | None) -> Finding:
    values = [reading.value for reading in readings]
    in_percent = all(reading.is_percent for reading in readings)
    allowed = Decimal(0)
    if claim.tolerance:
        tolerance = _quantity(claim.tolerance, decimal, readings[0])
        relative = abs(values[0]) if tolerance.is_percent else 1
        allowed = abs(tolerance.number / 100 if in_percent else tolerance.value * relative)
    steps, net = [later - earlier for earlier, later in pairwise(values)], values[-1] - values[0]
    if max(values) - min(values) <= allowed:
        found = "flat"
    elif net > allowed and min(steps) >= -allowed:
        found = "rising"
    else:
        found = "falling" if net < -allowed and max(steps) <= allowed else "mixed"
    scale, unit = (100, "%") if in_percent else (1, "")
    evidence = ", then ".join(
        f"{float(each.value * scale):,.10g}{unit} ({each.evidence})" for each in readings
    )
    return Finding(claim, _verdict(claim, found == claim.trend), evidence, found, float(net * scale))


def _rerun(claim: Claim, holdings: Holdings, decimal: str | None) -> Finding:
    first, second = names = [holdings.name(typed) for typed in claim.files]
    tolerance = _quantity(claim.tolerance, decimal) if claim.tolerance else None
    cells, differences = reruns.compare(holdings, names, tolerance, decimal)
    if (holdings.root / first).samefile(holdings.root / second):
        return Finding(claim, "circular", f"{first} is compared with itself")
    evidence = f"cells that differ between {first} and {second}, of {counted(cells, 'cell')}"
    return Finding(
        claim, _verdict(claim, not differences), evidence, len(differences), differences=differences
    )
