"""Agents' logs, read into one shape. Each format has its own module."""

from proofbook.agents.traces.files import parse_traces, read_traces
from proofbook.agents.traces.inspect_logs import sample_trace
from proofbook.agents.traces.sessions import read_session
from proofbook.agents.traces.trace import Call, Session, Trace, Turn
from proofbook.agents.traces.unknowns import UNKNOWN, with_unknowns

__all__ = [
    "UNKNOWN",
    "Call",
    "Session",
    "Trace",
    "Turn",
    "parse_traces",
    "read_session",
    "read_traces",
    "sample_trace",
    "with_unknowns",
]
