"""Sees what code really uses: files, folders, modules, environment variables, programs and connections.

One audit hook serves a whole run and a single scorer alike::

    with observing() as seen:
        work()
    seen.read  # by absolute path

Observations nest. Python's own files, installed packages, system settings and proofbook's cache are left out.
"""

from proofbook.base.observing.code import named_files, note_code
from proofbook.base.observing.hooks import observing, on_variable_set, start
from proofbook.base.observing.seen import DATABASES, Reading, Seen
from proofbook.base.observing.state import active, leave_out, unobserved

__all__ = [
    "DATABASES",
    "Reading",
    "Seen",
    "active",
    "leave_out",
    "named_files",
    "note_code",
    "observing",
    "on_variable_set",
    "start",
    "unobserved",
]
