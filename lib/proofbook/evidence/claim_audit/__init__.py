"""The study `claim-audit`."""
