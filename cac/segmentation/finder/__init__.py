"""The default way to find an object in a photo.

1. Colour and edges (`search`). The scene, and then a closer view, is cut into superpixels. Merging
   across the weakest borders gives a tree of candidate regions. Perceptrons rate the regions, the
   superpixels and last the pixels near the outline, on colour, texture, closure, shadow and the
   seeds. Channels past the third are folded into the hue first. With no backbone, step 4 follows.
2. Two looks (`looks`). The backbone sees the scene in 400 patches, and then the object in 784. A
   head reads their features, the seeds and step 1. In three rounds it compares each patch with what
   it so far takes for object and background, and so adapts to the photo. If the object runs out of
   the close look, that is made again, wider. Matching reuses its features.
3. A small U-Net places the edge on 8×8 cells a patch, from both looks and the colours beside it.
4. Stray pieces are dropped, and small or unlikely holes filled. The edge is enlarged in steps of
   two, at which a pixel's coverage is its place between the mean colours of the two sides.

The confidence is a regression on how well the looks agree and how decided each was.
"""
