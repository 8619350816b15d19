"""The study `cohort-audit`."""
