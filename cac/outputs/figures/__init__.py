"""Plots and previews."""
