"""OpenClaw, from the code and docs of its npm package at 2026.9.6."""

import re
from functools import lru_cache, partial
from typing import NamedTuple

from proofbook.agents.loading import cuts
from proofbook.agents.loading.cuts import Kept, Rule
from proofbook.agents.loading.parts import Catalog, Loader, Never, Place

_URGENT = "AGENTS\\.md|scoped|required|must|never|do not|before subtree|security|secret|credential"
_NOTABLE = "owner|test|validation|command|commit|push|github|pr"
_IS_URGENT = re.compile(rf"\b(?:{_URGENT})\b|🔴|禁止|嚴禁|不得|絕不|絕對不|切勿", re.ASCII | re.IGNORECASE)
_IS_NOTABLE = re.compile(
    rf"^(?:#{{1,6}}|[-*+]|\d+[.)]) |\b(?:{_NOTABLE})\b|必須|務必|一律|紅線", re.ASCII | re.IGNORECASE
)
_DIGEST_LINE_UNITS = 240


def _units(text: bytes) -> int:
    return cuts.measure(text, "UTF-16 units")


def _notice(name: str, kept: str, size: int) -> tuple[bytes, bytes]:
    """The two lines by which OpenClaw tells its model of a cut. They take room from the file."""
    return (
        f"[...truncated, read {name} for full content...]".encode(),
        f"…(truncated {name}: kept {kept} chars of {size})…".encode(),
    )


def _ends(body: bytes, head: int, tail: int, between: bytes) -> Kept:
    return Kept(len(cuts.first_units(body, head)), len(cuts.last_units(body, tail)), between)


def _both_ends(name: str, body: bytes, room: int, _rule: Rule) -> Kept:
    """Three quarters of the room go to the top of the file, and one to its end."""
    size, head, tail = _units(body), room * 3 // 4, room // 4
    # The notice states the two lengths, so it and they settle together.
    for _ in range(3):
        notice = b"\n\n%b\n%b\n\n" % _notice(name, f"{head}+{tail}", size)
        if room - _units(notice) < 16:
            notice = f"[…truncated {head}+{tail}/{size}]".encode()
        left = max(0, room - _units(notice))
        head, tail = left * 3 // 4, left // 4
    return _ends(body, head, tail, notice)


class _Line(NamedTuple):
    text: bytes  # as the digest would show it
    units: int
    priority: int  # 2 is urgent, 1 is notable, 0 is prose, and -1 ends a paragraph


@lru_cache(maxsize=16_384)
def _line(raw: bytes) -> _Line:
    words = " ".join(raw.decode("utf-8", "replace").split())
    if not words or words.startswith(("```", "~~~")):
        return _Line(b"", 0, -1)
    text = words.encode()
    if _units(text) > _DIGEST_LINE_UNITS:
        text = cuts.first_units(text, _DIGEST_LINE_UNITS - 1) + "…".encode()
    shown = text.decode()
    return _Line(text, _units(text), 2 if _IS_URGENT.search(shown) else 1 if _IS_NOTABLE.search(shown) else 0)


def _digest(body: bytes, room: int) -> tuple[list[tuple[int, bytes]], int]:
    """The offset and text of each line that is picked, and how many picks found no room.

    A pick brings the line of prose above it. Urgent picks get room first.
    """
    picks: list[tuple[int, int, list[tuple[int, bytes]]]] = []
    lead_in: list[tuple[int, bytes]] = []
    offset = lead_in_units = 0
    for raw in body.split(b"\n"):
        text, units, priority = _line(raw)
        if priority > 0:
            picks.append((priority, lead_in_units + units + 1, [*lead_in, (offset, text)]))
        lead_in, lead_in_units = ([(offset, text)], units + 1) if priority == 0 else ([], 0)
        offset += len(raw) + 1
    lines, omitted, left = [], 0, room + 1
    for _, units, pick in sorted(picks, key=lambda each: -each[0]):
        if units <= left:
            lines += pick
            left -= units
        else:
            omitted += 1
    return sorted(lines), omitted


def _ends_and_digest(body: bytes, room: int, _rule: Rule) -> Kept:
    """45% of the room goes to the top, 15% to the end, and up to 35% to lines picked from the whole file."""
    head, tail = int(room * 0.45), int(room * 0.15)
    lines, omitted = _digest(body, int(room * 0.35))
    digest = b"\n".join(text for _, text in lines)
    opening, closing = _notice("AGENTS.md", f"{head}+policy {_units(digest)}+{tail}", _units(body))
    parts = [opening, b"[Policy digest from AGENTS.md]", digest] if digest else [opening]
    if omitted:
        parts.append(b"[...%d more policy lines omitted...]" % omitted)
    kept = _ends(body, head, tail, b"\n".join([b"", *parts, closing, b""]))
    rescued = sum(len(text) for offset, text in lines if kept.head <= offset < len(body) - kept.tail)
    return kept._replace(rescued=min(rescued, len(body) - kept.head - kept.tail - 1))


def _place(name: str, cap: int = 20_000) -> Place:
    cut = _ends_and_digest if name == "AGENTS.md" else partial(_both_ends, name)
    rule = Rule(trim="the end", unit="UTF-16 units", cap=cap, shared_cap=60_000, least_room=64, cut=cut)
    return Place(name, rule, only_at_top=True)


LOADER = Loader(
    "openclaw",
    "OpenClaw",
    "2026.9.6",
    signs=("SOUL.md", "IDENTITY.md"),
    places=(
        _place("AGENTS.md"),
        _place("SOUL.md"),
        _place("IDENTITY.md"),
        _place("USER.md", cap=4_000),
        _place("BOOTSTRAP.md"),
        _place("MEMORY.md"),
    ),
    catalogs=(
        Catalog(
            ("skills/**/SKILL.md", ".agents/skills/**/SKILL.md"),
            line="  <skill>\n    <name>{name}</name>\n    <description>{description}</description>\n"
            "    <location>{path}</location>\n  </skill>\n",
            heeds_opt_out=True,
            skips_nested=True,
            max_entries=150,
            budget=18_000,
            shortened_to=range(4, 221),
        ),
    ),
    strays=(("{TOOLS,HEARTBEAT}.md", Never("it is retired, and is never read", "unclear")),),
)
