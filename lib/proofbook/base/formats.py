"""What the stored formats share: stamps, seals, ledgers and the batch index."""

from datetime import UTC, datetime
from pathlib import Path

from proofbook.base.errors import InputError

# All that a run writes is in its folder itself, or at any depth under one of these.
RUN_SUBFOLDERS = ("tables", "figures", "files")


def check_format(found: int, newest_known: int, source: str | Path) -> None:
    if found > newest_known:
        raise InputError(f"{source}: written in format {found} by a newer proofbook; upgrade")


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
