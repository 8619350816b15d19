"""What a pass through a notebook used, counting what the kernel still holds from earlier passes."""

import os
from collections.abc import Sequence

from proofbook.base.observing import DATABASES, Reading, Seen
from proofbook.study.session import Execution, Session, own_modules

# A file's time comes from a coarser clock than a cell's, and may be this much early.
_CLOCK_TICK_NS = 20_000_000


def used_by(session: Session, executions: Sequence[Execution]) -> tuple[Seen, dict[str, Reading]]:
    """All that these executions were seen to use, and of that the input files."""
    seen = Seen()
    for execution in executions:
        seen.update(execution.seen)
    session.note_modules()
    _add_earlier_modules(seen, session, executions)

    def is_from_a_cell(reading: Reading | None, slack: int = 0) -> bool:
        """Written while a cell ran: by a library that no hook sees, or by another program."""
        written = reading.signature[1] if reading and reading.signature else -1
        return any(each.seen.started_ns - slack <= written <= each.ended_ns for each in executions)

    files = {
        path: each for path, each in seen.read.items() if not (path in seen.written and is_from_a_cell(each))
    }
    for path in seen.named.keys() - seen.read.keys() - seen.written:
        named, now = seen.named[path], Reading.of(path, hash_now=False)
        if not is_from_a_cell(now, 0 if named.is_untouched else _CLOCK_TICK_NS):
            # One that an earlier pass read, and this one did not, may have come from a cache.
            files[path] = session.earlier.read.get(path, named)
        elif named.signature and not named.is_untouched and path.endswith(DATABASES):
            files[path] = named
            seen.databases.add(path)
    return seen, files


def _add_earlier_modules(seen: Seen, session: Session, executions: Sequence[Execution]) -> None:
    """A module stays loaded, and may keep what it has read. It counts if this pass imports it."""
    earlier, owners, names = session.earlier, own_modules(), seen.imported
    while reached := [
        file for file in earlier.modules.keys() - seen.modules.keys() if owners.get(file) in names
    ]:
        for file in reached:
            seen.modules[file] = earlier.modules[file]
            names |= earlier.imports.get(file, set())
    now, before = ("\n".join(each.source for each in cells) for cells in (executions, session.executions))
    for file, reading in seen.modules.items():
        kept = earlier.by_module.get(file, Seen())
        seen.environment, seen.unseen = kept.environment | seen.environment, kept.unseen | seen.unseen
        for path, each in ({file: reading} | kept.read).items():
            name = os.path.basename(path)  # noqa: PTH119
            was_dropped = path != file and name in before and name not in now
            if path not in seen.made and not was_dropped:
                seen.read.setdefault(path, each)
