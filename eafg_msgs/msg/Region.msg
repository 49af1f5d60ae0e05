# A place where objects rest: a level floor and the space above it.

string name
string owner                # The fixture that it belongs to.
string role                 # One of surface, shelf, drawer, bin, basin and burner.
geometry_msgs/Pose pose     # The middle of its floor in the world, with every joint at 0.
geometry_msgs/Vector3 size  # Width, depth and height, m.
string[] doors              # The joints that close it off.
string control              # The knob that heats it or the faucet that runs into it, if any.
float64[2] spot             # Where the flame or the water is, as x and y in the region's frame, m.
bool exempt                 # Whether a search leaves it out, on the user's word.
