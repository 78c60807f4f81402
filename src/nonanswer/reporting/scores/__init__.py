"""Scores and comparisons as terminal output, tables and plots."""
