# The robot's base on the floor, in the world frame.

float64 x        # m
float64 y        # m
float64 heading  # rad. It is not wrapped, so that a path tells which way round the base turns.
