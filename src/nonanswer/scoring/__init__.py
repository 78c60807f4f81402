"""Metrics, intervals, agreement and submission files."""
