# The parts of a piece of furniture that never move.

string name
string type              # Such as fridge, counter or sink.
geometry_msgs/Pose pose  # On the floor under the middle of its front, with y pointing into it and z up.
Solid[] solids           # In the world frame.
