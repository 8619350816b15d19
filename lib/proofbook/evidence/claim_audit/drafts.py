"""Pairs a report's numbers with the claims that audit them, and drafts claims for the rest."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from pathlib import PurePosixPath

import yaml

from proofbook.evidence.claim_audit.claims import Claim
from proofbook.evidence.claim_audit.proposals import Proposal
from proofbook.evidence.claim_audit.quantities import read_claimed
from proofbook.evidence.claim_audit.reports import Mention, words

# Of the numbers that equal a claim's, so that thousands of ones are not each compared with every claim.
_MAX_CANDIDATES = 200
_HEADER = """\
# A draft, with an entry for each number of the report that has none yet.
# Copy it into the audit's root folder, where its paths start. Then delete what is no claim, check each
# measure, which is a guess from the sentence's words, and add the measures that are missing.
"""

Value = tuple[Decimal, Decimal | None]


def _value(claimed: str, decimal: str | None) -> Value | None:
    with suppress(ValueError):
        read = read_claimed(claimed, decimal=decimal or ".")
        return read.quantity.value, read.out_of
    return None


def pair(
    mentions: Sequence[Mention], claims: Sequence[Claim], report: str, decimal: str | None
) -> dict[int, Claim]:
    """By position in `mentions`. A claim audits one number of its value, since an equal one may be about
    something else: the one on the line that its source gives, or else the one whose sentence is most like its text.
    """
    free: dict[Value | None, dict[int, set[str]]] = defaultdict(dict)
    on_line = defaultdict(list)
    for at, mention in enumerate(mentions):
        value = _value(mention.claimed, decimal)
        free[value][at] = words(mention.sentence)
        on_line[value, f"{PurePosixPath(report).name}:{mention.line}"].append(at)
    values = [(claim, _value(claim.claimed or "", decimal)) for claim in claims if claim.kind == "claim"]
    paired, unplaced = {}, []
    for claim, value in values:
        places = (on_line[value, PurePosixPath(source).name] for source in claim.source)
        if place := next(filter(None, places), None):
            at = place.pop(0)
            paired[at] = claim
            del free[value][at]
        else:
            unplaced.append((claim, value))
    for claim, value in unplaced:
        said = words(claim.text or "")
        likeness = {at: len(said & each) for at, each in islice(free[value].items(), _MAX_CANDIDATES)}
        if likeness:
            at = max(likeness, key=likeness.__getitem__)
            paired[at] = claim
            del free[value][at]
    return paired


def draft(
    numbers: Sequence[tuple[Mention, Proposal | None]], report: str, decimal: str | None, taken: set[str]
) -> str:
    """The text of a claims file, with none of the ids that are `taken`. It is empty when there are no numbers."""
    entries = []
    on_line: Counter[int] = Counter()
    for mention, measure in numbers:
        while True:
            on_line[mention.line] += 1
            if (name := f"line-{mention.line}-{on_line[mention.line]}") not in taken:
                break
        entry = {
            "id": name,
            "text": mention.sentence,
            "claimed": mention.claimed,
            "source": f"{report}:{mention.line}",
            "measure": measure,
        }
        entries.append(
            yaml.dump([entry], Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=500)
        )
    mark = f'decimal: "{decimal}"\n' if decimal else ""
    return f"{_HEADER}{mark}claims:\n" + "\n".join(entries) if entries else ""


def in_one_line(measure: Proposal | None) -> str | None:
    if measure is None:
        return None
    return yaml.dump(
        measure,
        Dumper=yaml.CSafeDumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=True,
        width=5_000,
    ).strip()
