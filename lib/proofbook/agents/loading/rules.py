"""Each loader's limits as data, and what they leave of a file."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from proofbook.base.errors import InputError, unknown

NEAR = 0.8
HEAD_SHARE = 0.75
# What JavaScript's trim() takes away, which is not quite what Python's strip() does.
_WHITESPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)


@dataclass(frozen=True)
class Rule:
    unit: Literal["bytes", "UTF-16 units"] = "bytes"
    cut: Literal["at a newline", "at the byte", "the middle"] = "at the byte"
    cap: int | None = None
    max_lines: int | None = None
    shared_cap: int | None = None  # for this file and those that load before it
    soft_cap: int | None = None


WHOLE = Rule()


@dataclass(frozen=True)
class Loader:
    name: str
    version: str
    rule: Rule
    index_rule: Rule = WHOLE  # for an agent's archive/_INDEX.md
    cuts: bool = True  # A house rule sets a cap, but nothing stops at it.


LOADERS = {
    each.name: each
    for each in (
        Loader("claude-code", "2.1.112", Rule("UTF-16 units", "at a newline", cap=25_000, max_lines=200)),
        Loader("codex", "default project_doc_max_bytes", Rule(shared_cap=32_768)),
        Loader("openclaw", "2026.9", Rule("UTF-16 units", "the middle", cap=20_000, shared_cap=60_000)),
        Loader("bytes", "house rule", Rule(cap=25_600, soft_cap=30_720), Rule(cap=20_480), cuts=False),
    )
}


def loader(
    name: str, cap_bytes: int = 25_600, soft_cap_bytes: int = 30_720, index_cap_bytes: int = 20_480
) -> Loader:
    """A loader by name. The three caps are those of the house rule `bytes`."""
    if name not in LOADERS:
        raise InputError(unknown("loader", name, LOADERS))
    if min(cap_bytes, soft_cap_bytes, index_cap_bytes) < 1:
        raise InputError("cap_bytes, soft_cap_bytes and index_cap_bytes must be at least 1")
    if name != "bytes":
        return LOADERS[name]
    own = Rule(cap=cap_bytes, soft_cap=soft_cap_bytes)
    return replace(LOADERS[name], rule=own, index_rule=Rule(cap=index_cap_bytes))


def described(rule: Rule) -> str:
    limits = {
        "lines": rule.max_lines,
        f"{rule.unit} a file": rule.cap,
        f"{rule.unit} in all": rule.shared_cap,
    }
    return ", ".join(f"{limit:,} {name}" for name, limit in limits.items() if limit)


class Load(NamedTuple):
    """What a rule makes of one file. `lost` is a range of its bytes, and `size` is in the rule's unit."""

    size: int
    loaded_size: int
    loaded_lines: int
    share: float | None  # of the tightest limit
    lost: range

    def kept(self, data: bytes) -> bytes:
        return data[: self.lost.start] + data[self.lost.stop :]


def count_lines(data: bytes) -> int:
    return data.count(b"\n") + (not data.endswith(b"\n") and bool(data))


def load(data: bytes, rule: Rule, used: int = 0) -> Load:
    """`used` is how much of the shared cap earlier files took."""
    start, body = (0, data) if rule.unit == "bytes" else _trimmed(data, leading=rule.cut == "at a newline")
    size, lines = _size(body, rule), count_lines(body)
    limits = ((size, rule.cap), (lines, rule.max_lines), (used + size, rule.shared_cap))
    share = max((amount / limit for amount, limit in limits if limit), default=None)
    if share is None or share <= 1 or not body:
        return Load(size, size, lines, share, range(0))

    room = max(0, min(rule.cap or size, rule.shared_cap - used if rule.shared_cap else size))
    if rule.cut == "the middle":
        head = _first(body, int(room * HEAD_SHARE))
        tail = body[len(_first(body, size - (room - int(room * HEAD_SHARE)))) :]
        whole_lines = head.count(b"\n") + count_lines(tail) - (bool(tail) and not body.endswith(b"\n" + tail))
        return Load(size, room, whole_lines, share, range(len(head), len(body) - len(tail)))
    if rule.cut == "at the byte":
        return Load(size, room, body.count(b"\n", 0, room), share, range(room, len(data)))
    head = b"\n".join(body.split(b"\n", rule.max_lines or -1)[: rule.max_lines])
    if _size(head, rule) > room:
        newline = head.rfind(b"\n", 0, len(_first(head, room + 1)))
        head = head[:newline] if newline > 0 else _first(head, room)
    ends_a_line = body.startswith(b"\n", len(head))
    lost = range(start + len(head) + ends_a_line, len(data))
    return Load(size, _size(head, rule), head.count(b"\n") + ends_a_line, share, lost)


def _trimmed(data: bytes, leading: bool) -> tuple[int, bytes]:
    """Bytes that are not UTF-8 count as one unit each, like the marks that the loader puts in their place."""
    text = data.decode("utf-8", "surrogateescape").rstrip(_WHITESPACE)
    body = text.lstrip(_WHITESPACE) if leading else text
    return len(text[: len(text) - len(body)].encode()), body.encode("utf-8", "surrogateescape")


def _utf16(data: bytes) -> bytes:
    return data.decode("utf-8", "surrogateescape").encode("utf-16-le", "surrogatepass")


def _size(data: bytes, rule: Rule) -> int:
    return len(data) if rule.unit == "bytes" or data.isascii() else len(_utf16(data)) // 2


def _first(data: bytes, units: int) -> bytes:
    """The whole characters within the first `units` UTF-16 units."""
    if data.isascii():
        return data[:units]
    text = _utf16(data)[: 2 * units].decode("utf-16-le", "surrogatepass")
    halved = "\ud800" <= text[-1:] < "\udc00"
    return text[: len(text) - halved].encode("utf-8", "surrogateescape")
