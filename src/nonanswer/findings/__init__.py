"""Threads, topics, and the findings that a report leads with."""
