# An object found in a frame.

Item item
float64 weight  # How well the frame pins the pose down, from 0 to 1.
