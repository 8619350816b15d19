"""The study `wave-audit`."""
