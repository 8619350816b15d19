"""What a user's scorer has been seen to use: its files, its packages and its environment."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from proofbook.base import observing
from proofbook.base.digests import digest_bytes, digest_value, files_under
from proofbook.base.observing import Reading, Seen
from proofbook.base.places import public_name
from proofbook.base.sources import is_installed
from proofbook.rectification.scoring import packages

# All that some scores may depend on, as JSON holds it.
Dependencies = dict[str, Any]


@dataclass
class Usage:
    root: Path
    package: Path | None = None  # the scorer's own, when it was named as a module
    seen: Seen = field(default_factory=Seen)
    written_before: set[str] = field(default_factory=set)  # as `writes` gave them in earlier runs

    @property
    def writes(self) -> set[str]:
        """A mark for each file that it wrote for itself, such as a log or a cache. A name may hold a birth."""
        seen = self.seen
        opened_to_write = (seen.written | seen.databases) - seen.made
        changed = {path for path in opened_to_write if path not in seen.read or seen.read[path].has_changed}
        return set(map(self._mark, seen.made | changed))

    @property
    def files(self) -> set[Path]:
        """The user's files that it read and did not write."""
        return {
            Path(path) for path, reading in self._not_written(self.seen.read).items() if reading.signature
        }

    @property
    def installed_files(self) -> set[Path]:
        """All of its own package where that is installed, since reads there are not observed."""
        if not self.package or not is_installed(str(self.package)):
            return set()
        return {self.package / name for name in files_under(self.package)} or {self.package}

    @property
    def packages(self) -> set[str]:
        own = {part for path in self.seen.modules for part in Path(path).with_suffix("").parts[-2:]}
        return packages.brought_by((self.seen.imported - own) | {self.package.stem if self.package else ""})

    @property
    def extent(self) -> tuple[int, ...]:
        """Changes whenever more is seen, and is quick to take."""
        seen = self.seen
        parts = (seen.read, seen.named, seen.written, seen.listed, seen.environment, *seen.imports.values())
        return tuple(map(len, parts))

    def dependencies(self) -> Dependencies:
        seen = self.seen
        return {
            "read": {path: each.digest for path, each in self._not_written(seen.read).items()},
            "named": {path: each.digest for path, each in self._not_written(seen.named).items()},
            "listed": {folder: _listing(names) for folder, names in seen.listed.items()},
            "environment": {
                name: digest_value(value)
                for name, value in seen.environment.items()
                if name not in seen.environment_set
            },
            "imported": sorted(seen.imported),
            "packages": packages.releases(self.packages),
        }

    def adopt(self, earlier: Dependencies) -> bool:
        """Whether all that an earlier run depended on is as it was. If so, it counts as used by this run too."""
        seen, now = self.seen, Seen(imports={"": set(earlier["imported"])})
        for kind, readings in (("read", now.read), ("named", now.named)):
            for path, digest in earlier[kind].items():
                reading = seen.read.get(path) or Reading.of(path)
                if not reading or reading.digest != digest:
                    return False
                readings[path] = reading
        for folder, digest in earlier["listed"].items():
            with suppress(OSError):
                now.listed[folder] = [each.name for each in Path(folder).iterdir()]
            if _listing(now.listed.get(folder, [])) != digest:
                return False
        for name, digest in earlier["environment"].items():
            now.environment[name] = seen.environment.get(name, os.environ.get(name))
            if digest_value(now.environment[name]) != digest:
                return False
        if packages.releases(earlier["packages"]) != earlier["packages"]:
            return False
        self.include(now)
        return True

    def include(self, elsewhere: Seen) -> None:
        """Adds what was seen in another process, here and in the stamp of the run."""
        for seen in (self.seen, *observing.active):
            seen.update(elsewhere)

    def _not_written(self, readings: dict[str, Reading]) -> dict[str, Reading]:
        own = self.writes | self.written_before
        return {path: each for path, each in readings.items() if not own or self._mark(path) not in own}

    def _mark(self, path: str) -> str:
        return digest_bytes(os.fsencode(public_name(Path(path), self.root)))[:16]


def _listing(names: list[str]) -> str:
    return digest_value(sorted(set(names) - {"__pycache__"}))
