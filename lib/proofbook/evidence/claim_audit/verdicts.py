"""Gives each entry of a claims file its own verdict."""

import re
import shlex
import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise
from typing import Literal

from proofbook.base.errors import InputError
from proofbook.base.phrases import counted, listed
from proofbook.evidence.claim_audit import reruns
from proofbook.evidence.claim_audit.claims import Claim, split_decision
from proofbook.evidence.claim_audit.evidence_files import FILE_SUFFIX, EvidenceFiles, Unmeasured
from proofbook.evidence.claim_audit.quantities import COMPARISONS, Claimed, Quantity, read_claimed
from proofbook.evidence.claim_audit.readings import Reader, Reading
from proofbook.evidence.commands import on_this_interpreter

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


def judge(claim: Claim, files: EvidenceFiles, reader: Reader, decimal: str | None) -> Finding:
    try:
        if claim.kind == "rerun":
            return _rerun(claim, files, decimal)
        if not claim.measure:
            raise Unmeasured("no measure is given")
        readings = [reader.read(measure) for measure in claim.measure]
        finding = (_trend if claim.trend else _number)(claim, readings, decimal)
    except Unmeasured as error:
        return Finding(claim, "unmeasured", str(error))
    if _is_circular(claim, readings, files):
        evidence = f"{finding.evidence}; it reads only the claim's own source"
        if finding.verdict != "held":
            evidence += ", and differs even from that"
        return replace(finding, verdict="circular", evidence=evidence, decision_changes=None)
    missing = [source for source in claim.source if not _exists(source, files)]
    if missing and finding.verdict == "held":
        # A misspelt source would hide a circle.
        evidence = f"{finding.evidence} agrees, but the source {listed(missing)} does not exist"
        return replace(finding, verdict="unmeasured", evidence=evidence, decision_changes=None)
    return finding


def _spellings(source: str) -> list[str]:
    """A source may carry a place, as in `report.md#totals` and `report.md:12`."""
    return [each for each in (re.sub(r"(#|:\d|,? \(?lines? \d).*", "", source).strip(), source) if each]


def _exists(source: str, files: EvidenceFiles) -> bool:
    """A command line needs its program and the files that it plainly names. An address is taken on trust."""
    if re.match(r"(?!file:)[a-z]+://", source) or any(map(files.source_names, _spellings(source))):
        return True
    if not (words := source.split()):
        return False
    has_program = shutil.which(on_this_interpreter(words)[0]) or (
        "/" in words[0] and files.source_names(words[0])
    )
    # Or "test report.md" would pass for a call of the program `test`.
    named = [word for word in words[1:] if FILE_SUFFIX.search(word) and re.fullmatch(r"\w[\w./-]*", word)]
    return bool(has_program) and all(map(files.source_names, named))


def _is_circular(claim: Claim, readings: list[Reading], files: EvidenceFiles) -> bool:
    if any(each.command and shlex.join(each.command) in claim.source for each in claim.measure):
        return True
    sources = set(claim.source)
    for typed in (each for source in claim.source for each in _spellings(source)):
        with suppress(Unmeasured):
            sources.update(files.source_names(typed))
            sources.add(files.name(typed))  # A glob's listing goes by the glob.
    folders = tuple(f"{source}/" for source in sources)
    return all(name in sources or name.startswith(folders) for each in readings for name in each.reads)


def _verdict(claim: Claim, agrees: bool) -> Verdict:
    return "held" if agrees else "clock" if claim.clock else "broke"


def _claimed(text: str, decimal: str | None, against: Reading | None = None) -> Claimed:
    count, size = (against.is_count, against.is_size) if against else (False, False)
    try:
        return read_claimed(text, count=count, size=size, decimal=decimal)
    except ValueError as error:
        raise InputError(f'{text!r} {error}; set decimal: "." or "," at the top of the file') from None


def _quantity(text: str, decimal: str | None, against: Reading | None = None) -> Quantity:
    return _claimed(text, decimal, against).quantity


def _number(claim: Claim, readings: list[Reading], decimal: str | None) -> Finding:
    claimed = _claimed(claim.claimed or "", decimal, readings[0])
    quantity, reading, total = claimed.quantity, readings[0], claimed.out_of
    if claimed.out_of:
        reading, total = _part_and_total(claim, claimed, readings)
    tolerance = _tolerance(claim.tolerance, quantity, reading, decimal) if claim.tolerance else None
    if quantity.is_percent and claim.measure[0].percent is None and not reading.is_percent:
        _refuse_bare_percentage(reading, claimed, tolerance)
    gap = reading.value - quantity.value
    verdict = _verdict(claim, claimed.holds_for(gap, tolerance) and total == claimed.out_of)
    measured = float(reading.value / quantity.scale)
    return Finding(
        claim,
        verdict,
        reading.evidence,
        measured if total == claimed.out_of else f"{reading.value:f}/{total:f}",
        float(gap / quantity.scale),
        _decision_changes(claim.decision, claimed, reading, total, decimal) if claim.decision else None,
    )


def _part_and_total(
    claim: Claim, claimed: Claimed, readings: list[Reading]
) -> tuple[Reading, Decimal | None]:
    """What was measured of a claimed 12/13: both numbers, their ratio, or only the 12."""
    reading, measure = readings[0], claim.measure[0]
    part, total = claimed.quantity.value, claimed.out_of or Decimal(1)
    if len(readings) == 2:
        return replace(reading, evidence=f"{reading.evidence}, of {readings[1].evidence}"), readings[1].value
    if reading.fraction:
        return replace(reading, value=reading.fraction[0]), reading.fraction[1]
    is_ratio = reading.is_percent or measure.percent is False or "/" in (measure.expression or "")
    has_decimals = int(reading.value.as_tuple().exponent) < 0
    if is_ratio or (has_decimals and 0 <= reading.value <= 1):
        # 0.92 is 12/13 as far as its digits go, but 1.0 is not 24/25.
        rounding = max(Quantity(reading.value, "", Decimal(1)).rounding, Decimal("1e-9"))
        agrees = abs(reading.value - part / total) * total < min(rounding * total, Decimal("0.5"))
        if agrees or round(reading.value * total) != part:
            value = part if agrees else reading.value * total
            return replace(
                reading, value=value, evidence=f"{reading.evidence}, as a share of {total:f}"
            ), total
        return reading, Decimal(1)
    could_be_share = reading.value != part and reading.value in (part / total, 100 * part / total)
    if not reading.is_count and (could_be_share or reading.value != round(reading.value)):
        raise Unmeasured(_ambiguous(reading, "a count or a share"))
    return replace(reading, evidence=f"{reading.evidence}; the total of {total:f} was not measured"), total


def _decision_changes(
    decision: str, claimed: Claimed, reading: Reading, total: Decimal | None, decimal: str | None
) -> bool:
    sign, text = split_decision(decision)
    threshold, decide = _quantity(text, decimal, reading), COMPARISONS[sign]
    if claimed.quantity.scale != 1 and not threshold.unit:
        raise InputError(f"claimed is in {claimed.quantity.unit}; give the decision a unit too")
    said, found = claimed.quantity.value, reading.value
    if claimed.out_of and total and threshold.is_percent:
        said, found = said / claimed.out_of, found / total
    return bool(decide(said, threshold.value) != decide(found, threshold.value))


def _tolerance(text: str, claimed: Quantity, reading: Reading, decimal: str | None) -> Decimal:
    """A bare tolerance is in the claim's unit. One in percent is relative, or in points for a percentage."""
    # Beside 30 kB, a bare 1.500 is no count of bytes.
    tolerance = _quantity(text, decimal, reading if claimed.scale == 1 else replace(reading, is_count=False))
    if claimed.is_percent or not tolerance.unit:
        return abs(tolerance.number * claimed.scale)
    return abs(tolerance.value * (claimed.value if tolerance.is_percent else 1))


def _refuse_bare_percentage(reading: Reading, claimed: Claimed, tolerance: Decimal | None) -> None:
    """A bare 92 is 92% or 9,200%. To guess would break a true claim, or pass one that is 100 times off."""
    gap, gap_if_percent = (value - claimed.quantity.value for value in (reading.value, reading.value / 100))
    holds, holds_if_percent = (claimed.holds_for(each, tolerance) for each in (gap, gap_if_percent))
    is_nearer = abs(reading.value) > 1 and abs(gap_if_percent) < abs(gap)
    if claimed.relation in ("=", "~"):
        is_ambiguous = not holds and (holds_if_percent or is_nearer)
    else:
        is_ambiguous = abs(reading.value) > 1 and holds != holds_if_percent
    if is_ambiguous:
        raise Unmeasured(_ambiguous(reading, "a percentage or a fraction"))


def _ambiguous(reading: Reading, readings: str) -> str:
    return (
        f"{reading.evidence} is {reading.value:.6g}, which could be {readings}; "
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


def _rerun(claim: Claim, files: EvidenceFiles, decimal: str | None) -> Finding:
    first, second = names = [files.name(typed) for typed in claim.files]
    tolerance = _quantity(claim.tolerance, decimal) if claim.tolerance else None
    cells, differences = reruns.compare(files, names, tolerance, decimal)
    if (files.root / first).samefile(files.root / second):
        return Finding(claim, "circular", f"{first} is compared with itself")
    evidence = f"cells that differ between {first} and {second}, of {counted(cells, 'cell')}"
    return Finding(
        claim, _verdict(claim, not differences), evidence, len(differences), differences=differences
    )
