"""Grids of recipes, post-hoc studies and the papers' tables."""
