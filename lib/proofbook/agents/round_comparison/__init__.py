"""The study `round-comparison`."""
