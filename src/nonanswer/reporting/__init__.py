"""Verdicts as terminal output, tables, pages and plots."""
