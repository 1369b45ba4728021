"""The rasteriser: triangles and textures in, pixels out."""
