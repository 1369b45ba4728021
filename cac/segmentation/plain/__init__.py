"""Objects on a plain backdrop, where the object is all that is not backdrop.

1. A quartic surface of colour is fitted to what prevails along the frame.
2. A pixel is object if it differs by more than the noise and the measured JPEG ringing. Edges lie
   at half the local contrast. What fades into the backdrop with no edge is haze.
3. A soft stretch of outline at an object's foot gives way to the path along the strongest edges.
4. An enclosed patch of the backdrop's colour is a hole in a drawing of one ink, in a ring, in a
   letter, and in a photo if it is flat and crisp. It is paint within a thin outline or among
   several colours.
5. The finder decides about broad haze, and parts with nearly the backdrop's colour. It leads if the
   object runs off the image, or has little contrast with a real, uneven backdrop.
"""
