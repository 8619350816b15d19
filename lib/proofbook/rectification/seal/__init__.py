"""Seals and ledgers, which keep a holdout blind."""
