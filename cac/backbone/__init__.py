"""Pixels in, patch features out. Nothing here knows of outlines, or of the files of a run."""
