"""Reads the logs of evaluation tools. Each tool has its own module."""

from proofbook.agents.round_comparison.logs.formats import LOG_SUFFIXES, TOOLS, read_log
from proofbook.agents.round_comparison.logs.rows import Log

__all__ = ["LOG_SUFFIXES", "TOOLS", "Log", "read_log"]
