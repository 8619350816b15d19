"""The study `memory-audit`."""
