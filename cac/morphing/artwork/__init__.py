"""Flat artwork, redrawn as solid shapes and strokes that move."""
