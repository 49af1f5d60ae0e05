# A door, a drawer, a knob or a faucet. Position 0 is closed or off.

string name
string fixture            # The fixture that it belongs to.
string role               # One of door, drawer, knob and faucet.
geometry_msgs/Pose frame  # The moving frame in the world at position 0. It turns about its z, or slides along it.
float64 travel            # The position when fully open or on, rad, or m for a drawer.
Solid[] solids            # In the moving frame.
Handle handle
