# The shape of a kind of object. Its frame is at the middle of its underside, with z up and x along a long object.

string name
Solid[] solids
string[] traits     # Any of lid, shaker and upright. What is upright is not tipped when carried.
Cavity[<=1] cavity  # Only for a container.
uint32 symmetry 1   # How many times the shape repeats in a turn about z, or 0 when it is round.
float64 mass 0.2    # kg
