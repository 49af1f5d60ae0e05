# How a joint of the map stands.

string name
float64 position  # rad, or m for a drawer. 0 is closed or off.
