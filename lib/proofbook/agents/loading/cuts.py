"""A file's limits as data, and what they leave of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Unit = Literal["bytes", "UTF-16 units"]
Limit = Literal["size", "lines", "shared budget", "entries", "longest description"]

# What JavaScript's trim() takes away, which is not quite what Python's strip() does.
_WHITESPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)


class Kept(NamedTuple):
    """The bytes kept at each end of a text. `rescued` bytes of what is put `between` them are the text's own."""

    head: int
    tail: int = 0
    between: bytes = b""
    rescued: int = 0


def at_the_byte(_body: bytes, room: int, _rule: "Rule") -> Kept:
    return Kept(room)


def at_a_newline(body: bytes, room: int, rule: "Rule") -> Kept:
    head = b"\n".join(body.split(b"\n", rule.max_lines or -1)[: rule.max_lines])
    if measure(head, rule.unit) > room:
        newline = head.rfind(b"\n", 0, len(first_units(head, room + 1)))
        head = head[:newline] if newline > 0 else first_units(head, room)
    return Kept(len(head) + body.startswith(b"\n", len(head)))


@dataclass(frozen=True)
class Rule:
    """What a loader does to one file: it strips, trims, measures and cuts, in that order."""

    strip: Callable[[bytes], list[range]] | None = None  # finds what is dropped by design, such as comments
    trim: Literal["neither end", "the end", "both ends"] = "neither end"
    unit: Unit = "bytes"
    cap: int | None = None
    max_lines: int | None = None
    shared_cap: int | None = None  # for this file and those that load before it
    cut: Callable[[bytes, int, "Rule"], Kept] = at_the_byte
    least_room: int = 0  # with less than this left, the file is skipped
    soft_cap: int | None = None
    warn_above: int | None = None  # the agent itself warns, and cuts nothing


WHOLE = Rule()


class Load(NamedTuple):
    """What a rule makes of one file. `text` reaches the context, and `lost` is a range of the file's bytes."""

    text: bytes
    share: float | None = None  # of the tightest limit
    limit: Limit | None = None  # which one that is
    size: int = 0  # before the cut, in the rule's unit; only where there is a limit
    spent: int = 0  # of a shared budget
    lost: range = range(0)
    lost_bytes: int = 0
    whole_lines: int | None = None  # only where there is a cut


def load(data: bytes, rule: Rule, used: int = 0) -> Load:
    """`used` is how much of the shared cap earlier files took."""
    stripped = rule.strip(data) if rule.strip else []
    text = without(data, stripped)
    if rule.cap is None and rule.shared_cap is None:
        return Load(text)
    start, body = _trimmed(text, rule)
    size = measure(body, rule.unit)
    shares: dict[Limit, float] = {}
    if rule.cap is not None:
        shares["size"] = size / rule.cap
    if rule.max_lines is not None:
        shares["lines"] = count_lines(body) / rule.max_lines
    if rule.shared_cap is not None:
        shares["shared budget" if used else "size"] = max(
            (used + size) / max(rule.shared_cap, 1), 0 if used else shares.get("size", 0)
        )
    limit = max(shares, key=shares.__getitem__)
    left = size if rule.shared_cap is None else max(0, rule.shared_cap - used)
    is_skipped = rule.shared_cap is not None and left < max(1, rule.least_room)
    if not body or (shares[limit] <= 1 and not is_skipped):
        return Load(body, shares[limit], limit, size, size)

    kept = Kept(0) if is_skipped else rule.cut(body, min(rule.cap or size, left), rule)
    head, tail = body[: kept.head], body[len(body) - kept.tail :]
    loaded = head + kept.between + tail
    first, last = start + kept.head, start + len(body) - kept.tail if tail else len(text)
    return Load(
        loaded,
        shares[limit],
        "shared budget" if is_skipped and used else limit,
        size,
        measure(loaded, rule.unit),
        range(_in_file(first, stripped), _in_file(last, stripped)),
        last - first - kept.rescued,
        head.count(b"\n") + count_lines(tail if body.endswith(b"\n" + tail) else tail.partition(b"\n")[2]),
    )


def without(data: bytes, ranges: list[range]) -> bytes:
    """`ranges` are in order, and do not overlap."""
    if not ranges:
        return data
    edges = [0, *(edge for each in ranges for edge in (each.start, each.stop)), len(data)]
    return b"".join(data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def count_lines(data: bytes) -> int:
    return data.count(b"\n") + (1 if data and not data.endswith(b"\n") else 0)


def measure(data: bytes, unit: Unit) -> int:
    return len(data) if unit == "bytes" or data.isascii() else len(_utf16(data)) // 2


def first_units(data: bytes, units: int) -> bytes:
    """The whole characters within the first `units` UTF-16 units."""
    if data.isascii():
        return data[:units]
    text = _utf16(data)[: 2 * units].decode("utf-16-le", "surrogatepass")
    is_halved = "\ud800" <= text[-1:] < "\udc00"
    return (text[:-1] if is_halved else text).encode("utf-8", "surrogateescape")


def last_units(data: bytes, units: int) -> bytes:
    """The whole characters within the last `units` UTF-16 units."""
    rest = data[len(first_units(data, max(0, measure(data, "UTF-16 units") - units))) :]
    # One unit too many is half of a character of four bytes.
    return rest[4:] if measure(rest, "UTF-16 units") > units else rest


def _in_file(offset: int, stripped: list[range]) -> int:
    """Where an offset of the stripped text lies in the file."""
    for each in stripped:
        if each.start <= offset:
            offset += len(each)
    return offset


def _trimmed(data: bytes, rule: Rule) -> tuple[int, bytes]:
    """Bytes that are not UTF-8 count as one unit each, like the marks that the loader puts in their place."""
    if rule.trim == "neither end":
        return 0, data
    text = data.decode("utf-8", "surrogateescape").rstrip(_WHITESPACE)
    body = text.lstrip(_WHITESPACE) if rule.trim == "both ends" else text
    return len(text[: len(text) - len(body)].encode()), body.encode("utf-8", "surrogateescape")


def _utf16(data: bytes) -> bytes:
    return data.decode("utf-8", "surrogateescape").encode("utf-16-le", "surrogatepass")
