"""Turns a kernel's messages into the outputs of cells, in bounded memory."""

import hashlib
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from proofbook.base.phrases import counted
from proofbook.study.widgets import Widgets

Output = dict[str, Any]

# What is kept from each end of a flood.
KEPT_CHARACTERS = 50_000
KEPT_OUTPUTS = 200
MAX_OUTPUT_CHARACTERS = 20_000_000
MAX_NOTEBOOK_CHARACTERS = 80_000_000

_OVERWRITTEN = re.compile(r"^[^\n]*\r(?=[^\n\r])", re.MULTILINE)


class _Text:
    """The head and tail of a stream. A digest of all of it keeps two floods apart."""

    def __init__(self) -> None:
        self._head, self._tail, self._size = "", "", 0
        self._digest = hashlib.sha256()

    def add(self, text: str) -> None:
        self._digest.update(text.encode(errors="replace"))
        self._size += len(text)
        tail = self._tail + text
        if "\r" in text:  # A progress bar, of which only the last state shows.
            tail = _OVERWRITTEN.sub("", tail)
        if len(tail) > 2 * KEPT_CHARACTERS:
            self._head, tail = self._head or tail[:KEPT_CHARACTERS], tail[-2 * KEPT_CHARACTERS :]
        self._tail = tail

    def __str__(self) -> str:
        if not self._head:
            return self._tail
        head, tail = self._head.rpartition("\n")[0] or self._head, self._tail[-KEPT_CHARACTERS:]
        digest = self._digest.hexdigest()[:16]
        note = f"[The middle of these {self._size:,} characters is left out. Their digest is {digest}.]"
        return f"{head}\n{note}\n{tail.partition(chr(10))[2] or tail}"


class CellOutputs:
    def __init__(self) -> None:
        self.head: list[Output] = []
        self.tail: deque[Output] = deque()
        self.left_out = 0
        self.left_out_digest = hashlib.sha256()
        self.clears_at_next = False

    def __iter__(self) -> Iterator[Output]:
        yield from self.head
        if self.left_out:
            digest = self.left_out_digest.hexdigest()[:16]
            yield _note(f"{counted(self.left_out, 'further output')} left out, of digest {digest}")
        yield from self.tail


class Collector:
    """One for each kernel, since a cell may update what another has shown."""

    def __init__(self) -> None:
        self._displays: dict[str, list[Output]] = {}
        self._widgets = Widgets()
        self._captured: dict[str, CellOutputs] = {}
        self._size = 0

    def add(self, cell: CellOutputs, kind: str, content: dict[str, Any]) -> None:
        if kind in ("comm_open", "comm_msg"):
            self._widgets.update(content)
            return
        if widget := self._widgets.capturing:
            cell = self._captured.setdefault(widget, CellOutputs())
        display_id = (content.get("transient") or {}).get("display_id")
        if kind == "clear_output":
            cell.clears_at_next = True
            if not content.get("wait"):
                self.clear(cell)
        elif kind == "update_display_data":
            for output in self._displays.get(display_id or "", []):
                self._size -= output["size"]
                output.update(self._shown(content))
        elif kind in ("stream", "display_data", "execute_result", "error"):
            if cell.clears_at_next:
                self.clear(cell)
            if kind == "stream":
                self._stream(cell, content["name"])["text"].add(content["text"])
                return
            fields = ("ename", "evalue", "traceback") if kind == "error" else ("execution_count",)
            output = {"output_type": kind} | {name: content[name] for name in fields if name in content}
            self._append(cell, output if kind == "error" else (output := output | self._shown(content)))
            if display_id:
                output["display_id"] = display_id
                self._displays.setdefault(display_id, []).append(output)

    def clear(self, cell: CellOutputs) -> None:
        for output in cell:
            self._release(output)
        cell.__init__()  # type: ignore[misc]

    def outputs(self, cell: CellOutputs) -> list[Output]:
        """As a notebook file holds them. A widget becomes what it last showed."""
        found: list[Output] = []
        for output in cell:
            if output["output_type"] == "stream":
                found.append({"output_type": "stream", "name": output["name"], "text": str(output["text"])})
            elif widget := Widgets.shown_in(output):
                found += self._widgets.still(
                    widget, lambda each: self.outputs(self._captured.get(each, CellOutputs()))
                )
            else:
                found.append(
                    {key: value for key, value in output.items() if key not in ("size", "display_id")}
                )
        return found

    def _stream(self, cell: CellOutputs, name: str) -> Output:
        """Text joins the last of its kind, as long as only the other stream has come between."""
        for output in reversed((list(cell.tail) or cell.head)[-2:]):
            if output["output_type"] != "stream":
                break
            if output["name"] == name:
                return output
        self._append(cell, output := {"output_type": "stream", "name": name, "text": _Text()})
        return output

    def _append(self, cell: CellOutputs, output: Output) -> None:
        (cell.head if len(cell.head) < KEPT_OUTPUTS else cell.tail).append(output)
        if len(cell.tail) > KEPT_OUTPUTS:
            self._release(dropped := cell.tail.popleft())
            cell.left_out_digest.update(
                str(dropped.get("text") or dropped.get("data")).encode(errors="replace")
            )
            cell.left_out += 1

    def _release(self, output: Output) -> None:
        self._size -= output.get("size", 0)
        if display_id := output.get("display_id"):
            self._displays[display_id] = [each for each in self._displays[display_id] if each is not output]

    def _shown(self, content: dict[str, Any]) -> Output:
        data = {
            kind: "".join(map(str, each)) if isinstance(each, list) and not kind.endswith("json") else each
            for kind, each in (content.get("data") or {}).items()
        }
        if len(data.get("text/plain", "")) > 2 * KEPT_CHARACTERS:
            (text := _Text()).add(data["text/plain"])
            data["text/plain"] = str(text)
        size = sum(len(str(each)) for each in data.values())
        if size > MAX_OUTPUT_CHARACTERS or (
            size > KEPT_CHARACTERS and self._size + size > MAX_NOTEBOOK_CHARACTERS
        ):
            note = _note(
                f"An output of {size:,} characters is left out, to keep the report small enough to open"
            )
            return {"data": note["data"], "metadata": {}, "size": 0}
        self._size += size
        return {"data": data, "metadata": content.get("metadata") or {}, "size": size}


def _note(text: str) -> Output:
    return {"output_type": "display_data", "data": {"text/plain": f"[{text}]"}, "metadata": {}}
