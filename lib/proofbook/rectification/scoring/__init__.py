"""Scorers, built in or your own, and the trials that judge their answers."""
