"""Helpers for text, files and spreadsheet cells."""
