"""Agents' logs, read into one shape."""
