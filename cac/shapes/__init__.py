"""Distances, clusters and statistics over many outlines.

A mask gives one outer outline, smoothed just enough to remove the pixel stairs. Holes and specks
are ignored, and large separate parts are bridged.

The elastic distance describes each of 64 points by 16 stretches of the outline ahead of it, in the
five views of `heights`. Each view is matched over all starts, and the five costs join in a mean
that the lowest lead. For the turning and Procrustes distances, masks are sampled at 128 equal
steps, but polygons are taken vertex by vertex where that is possible.
"""
