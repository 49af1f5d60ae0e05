# A container's round inside, in the object's frame.

float64 radius  # m
float64 floor   # The height of its floor, m.
float64 rim     # The height of its rim, m.
