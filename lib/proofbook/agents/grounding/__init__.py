"""The study `grounding`."""
