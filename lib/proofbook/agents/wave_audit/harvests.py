"""How far each sub file got: written, cited in the harvest, and cited in its role's memory."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from proofbook.agents.wave_audit.waves import HARVEST, Wave, role_of, subs_among
from proofbook.base import markdown


def sub_files(wave: Wave, roles: Mapping[str, str]) -> pd.DataFrame:
    """A row for each sub file, with how far it got."""
    in_harvest = wave.cited(wave.on_disk(f"{wave.folder}/{HARVEST}"))
    elsewhere = {name for folder, names in wave.waves.items() if folder != wave.folder for name in names}
    in_memory = {
        role: {name for path in wave.memories.get(role, []) for name in _remembered(wave, path, elsewhere)}
        for role in set(map(role_of, wave.subs))
        if role
    }
    rows = []
    for name in wave.subs:
        role, written = role_of(name) or "", bool(wave.on_disk(f"{wave.folder}/{name}").strip())
        rows.append(
            (
                name,
                role,
                roles.get(role),
                written,
                role in roles,
                name in in_harvest,
                name in in_memory.get(role, ()),
            )
        )
    columns = ["file", "role", "access", "written", "known_role", "in_harvest", "in_memory"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns[3:], bool))


def _remembered(wave: Wave, path: str, elsewhere: set[str]) -> set[str]:
    """The sub files of this wave that a memory file cites. `elsewhere` are the files of other waves.

    Every wave has a `sub-reviewer-1.md`. So a citation counts when its line or heading names this wave or,
    where neither names any, when it is new since the base or can mean no other wave's file.
    """
    data = wave.on_disk(path)
    old = Counter(wave.at_base(path).split(b"\n"))
    headings = {heading.line: heading for heading in markdown.parse(data).headings}
    found: set[str] = set()
    section: set[str] = set()
    depth, section_is_new = 0, False
    for number, line in enumerate(data.split(b"\n"), 1):
        is_new = old[line] < 1
        old[line] -= 1
        if (heading := headings.get(number)) and ((named := wave.named_in(line)) or heading.level <= depth):
            section, depth, section_is_new = named, heading.level, is_new
        if b"sub-" not in line:
            continue
        # A line that was appended with no heading of its own is not about the wave of the last old heading.
        about = wave.named_in(line) | (section if section_is_new or not is_new else section & {wave.name})
        if wave.name in about:
            found |= wave.cited(line)
        elif is_new and not about:
            found |= wave.cited(line) if wave.base else wave.cited(line) - elsewhere
    return found


def unharvested(wave: Wave) -> pd.DataFrame:
    """Every wave with a sub file that its `_harvest.md` does not cite."""
    rows = []
    for folder, names in sorted(wave.waves.items()):
        left = set(subs_among(names)) - wave.cited(wave.on_disk(f"{folder}/{HARVEST}"), folder)
        if left:
            rows.append((folder, len(subs_among(names)), len(left), HARVEST in names))
    return pd.DataFrame(rows, columns=["wave", "sub_files", "not_cited", "has_harvest"])
