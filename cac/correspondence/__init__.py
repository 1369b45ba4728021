"""Which point of one object becomes which point of the other.

1. `patches`: each of the backbone's patches on one object takes the most similar on the other, both
   ways. A pair counts by its cosine and by how mutual it is, and for little if it is blank.
2. `stance`, `rotation`: those partners and a coarse match of the outlines suggest turns and a
   mirror image. A turn must improve the match by a factor that grows with the angle.
3. `parts`, `field`: a robust moving least squares fit, ever less stiff, that must hold both ways. A
   closer look, with the second object bent onto the first, refines it into a set of ties.
4. `elastic`, `features`: dynamic programming over place, as the parts predict it, direction, and
   bend at four scales. No stretch exceeds 8 to 1. If limbs would pass through each other or the
   shape would shrink, it tries other weights.

A pin by both outlines fixes their match there, and the others draw the match and the rotation
towards them. If one lies just inside one object and just outside the other, the outlines bend to
pass through it; with 24 pins or more they give way instead. Three landmarks or more decide the
rotation and the facing.
"""
