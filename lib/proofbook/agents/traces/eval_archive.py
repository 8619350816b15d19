"""Opens Inspect's `.eval` log: a zip archive with a header, and a JSON file for each sample."""

import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from proofbook.base.errors import InputError

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

MAX_UNPACKED_BYTES = 4_000_000_000
MAX_MEMBER_BYTES = 200_000_000

# An evaluation that was killed has only the second.
_HEADERS = ("header.json", "_journal/start.json")
# By method. A member that lies about its size unpacks by one step before it is cut off, and a step of
# Zstandard counts packed bytes.
_STEP_BYTES = {zipfile.ZIP_STORED: 2**20, zipfile.ZIP_DEFLATED: 2**20, zipfile.ZIP_ZSTANDARD: 2**12}


def header(path: Path) -> bytes:
    """The JSON of the log without its samples."""
    with _opened(path) as archive:
        for name in _HEADERS:
            if name in archive.namelist():
                return _unpacked(archive, name)
    raise InputError(f"{path}: this archive has no header.json, so it is not an Inspect log")


def samples(path: Path) -> Iterator[bytes]:
    """The JSON of each sample, one at a time. Of a sample that was written twice, the later."""
    with _opened(path) as archive:
        for name in sorted(set(archive.namelist())):
            if name.startswith("samples/") and name.endswith(".json"):
                yield _unpacked(archive, name)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            sizes = [member.file_size for member in members]
            if sum(sizes) > MAX_UNPACKED_BYTES or max(sizes, default=0) > MAX_MEMBER_BYTES:
                raise InputError(
                    f"{path}: unpacks to {sum(sizes):,} bytes, over the limit of {MAX_UNPACKED_BYTES:,} in all "
                    f"or {MAX_MEMBER_BYTES:,} for one file in it; split the evaluation"
                )
            if any(member.compress_type not in _STEP_BYTES or member.flag_bits & 1 for member in members):
                raise InputError(f"{path}: encrypted, or packed in a way that Inspect does not use")
            yield archive
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError) as error:
        raise InputError(f"{path}: not a whole Inspect log ({error}); copy it again") from None


def _unpacked(archive: zipfile.ZipFile, name: str) -> bytes:
    step = _STEP_BYTES[archive.getinfo(name).compress_type]
    with archive.open(name) as member:
        return b"".join(iter(partial(member.read, step), b""))
