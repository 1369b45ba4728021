"""Interpolation, warping and blending.

The mesh is a Delaunay triangulation of the mean shape, with position, size and rotation taken out.
Springs at pins, outlines, landmarks and ties pull it onto each object, and no Newton step may flip
a triangle. Position, size and angle then change at a steady rate, and each vertex follows the
parabola through its three places. Past the ends it goes straight on, and relaxes where that would
fold the mesh by level -1 or 2.

Like contents are aligned at about 170 pixels across, by a smooth flow of up to a fifth of the
object. Any two pictures can be bent to agree at the scale that was fitted, so the flow is judged at
the next finer one. If it fails there, it is kept only round marks that look alike in both.

From level 0.25 to 0.75 images mix in linear light. Towards the ends that eases into a mix of sRGB
levels, because a little light added to black shows as a jump. Exaggerated colours go on linearly
until halfway to black or white, which they then only near. Where the warp shrinks an image, a pixel
averages up to 8×8 reads, and reads turn bicubic near the ends so that those frames stay sharp.
"""
