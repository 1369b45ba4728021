"""From an image and optional seeds to a mask and a cage.

A border is flat and ends in a straight step. The rectangle inside is a picture if it spans the
image, or is shaded like a photo and either fills most of the image or has equal margins. Otherwise
it is one only if an object is found in it with some confidence.

A cut-out's object is the pixels at least half as opaque as the most opaque, and seeds choose among
its separate parts. An image that is 97% solid, or evenly translucent, is searched as a photo.

The paper's energies descend on a grid of at most 200 cells a side, in five rounds, each with the
models fitted again and a softer cage. For a known region, holes are filled, parts of at least 4% of
the largest are bridged, and least squares gives a first cage. Each outline point then pulls on the
contour, sliding along it and never jumping, which keeps the two sides of a thin part apart. Vertex
0 is placed by the outline's first harmonic, so similar objects get similar cages. In both cases
the cage and the contour are simple polygons at every step.
"""
