"""Objects on a plain backdrop, where the object is all that is not backdrop."""
