"""The study `repro-layers`."""
