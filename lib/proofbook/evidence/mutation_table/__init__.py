"""The study `mutation-table`."""
