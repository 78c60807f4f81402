"""Optimisation, folds and the decision rule."""
