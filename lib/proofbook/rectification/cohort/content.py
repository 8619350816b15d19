"""Digests by which a cohort's file is known again after it has been saved another way."""

from pathlib import Path

from proofbook.base.digests import digest_bytes, digest_value
from proofbook.base.files import decode, read_bytes
from proofbook.base.tables import NamedFrame
from proofbook.base.workbooks import is_workbook, read_sheets


def content_digest(source: str | Path | NamedFrame) -> str:
    """Of the text, whatever its line endings and encoding, or of a workbook's cells."""
    if isinstance(source, NamedFrame):
        text = source.as_csv()
    elif is_workbook(data := read_bytes(source)):
        return digest_value(list(read_sheets(data, source).values()))
    else:
        text = decode(data, source)
    return digest_bytes(text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n").encode())


def byte_digests(path: str | Path) -> set[str]:
    """Of the file as it is, with LF and with CRLF. A seal of format 1 holds one such digest."""
    data = read_bytes(path)
    unix = data.replace(b"\r\n", b"\n")
    return {digest_bytes(each) for each in (data, unix, unix.replace(b"\n", b"\r\n"))}
