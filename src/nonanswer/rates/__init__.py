"""Tallies, intervals, samples and comparisons."""
