"""Each image split into its object and its background, on the canvas."""
