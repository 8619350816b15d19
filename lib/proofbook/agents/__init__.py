"""Agents: the memory that they load, and the runs that they leave."""
