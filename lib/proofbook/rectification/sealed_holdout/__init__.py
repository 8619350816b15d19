"""The study `sealed-holdout`."""
