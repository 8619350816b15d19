"""The study `headroom`."""
