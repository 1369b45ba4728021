"""Shape models that classify and segment at once.

1. A class's shapes are aligned on a 96×96 grid, and PCA of their signed distance functions gives a
   mean and modes. Held-out shapes measure how well it explains its members, which sets its limits.
2. With λ = 0, Chan-Vese runs until stationary. A plain grey image uses two tones. A photo uses the
   object finder, and colour mixtures for the pieces that an occluder cut off.
3. Each model's pose and modes are fitted to the outline that shows, from many starts. Edges that
   face the wrong way, as an occluder's do, are left out.
4. β selects a model at each step, and the contour is pulled towards its projection. Where the two
   disagree more deeply than the class's own shapes do, the image is overruled. A visible part is
   dropped only if it goes where no likely class does, and a one-piece class is always joined.
5. The error adds Υ to the mean, Υ to the projection, and the outline that the projection misses or
   makes up. If a class's examples all stood one way, a turned shape's error counts for more.
"""
