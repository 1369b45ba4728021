"""Fits the weights that ship."""
