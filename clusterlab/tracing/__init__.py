"""Runs of the core's algorithms, with every step recorded for a player."""
