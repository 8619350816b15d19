"""One run, as each library saved it. See `agents/traces/write_traces.py`."""

import json
from pathlib import Path

from proofbook.agents.traces import Call, read_traces
from support import write_files

FOLDER = Path(__file__).parent / "agents" / "traces" / "traces"
CALLS = (
    Call("read_dir", {"path": "specs", "filter": "light", "offset": 0, "limit": 5}),
    Call("read_file", {"path": "specs/lighting.md"}),
    Call("read_file", {"path": "specs/lamps.md"}),
)


def saved(name):
    return (FOLDER / f"{name}.json").read_text(encoding="utf-8")


def read(content, name="trace.json"):
    text = content if isinstance(content, str) else json.dumps(content)
    (trace,) = read_traces(write_files(".", {name: text}) / name).values()
    return trace
