"""Fits the weights that ship.

Run `fit_finder` after a change to a cue; `fit_networks` after one to the colour finder, `planes.py`
or the backbone's graph; and `fit_confidence` after either. They learn from cropped, mirrored and
recoloured copies of these images, with random seeds:

- every other row of `seeds.csv`, from the first, in the Weizmann, GrabCut and Berkeley sets;
- for the networks, the first three of each four rows of ECSSD, and the 14 `photos` and every third
  portrait, whose masks are model-labelled by the energy `sam`;
- five `paper-objects`, the `cutouts` and drawn objects, on drawn floors or beside a rival;
- for the networks, tight crops, and parts of objects with a stroke or box that asks for them.

The other rows are held out. Every other one of those served to choose among designs and to fit the
confidence, and all were seen when its threshold was set.
"""
