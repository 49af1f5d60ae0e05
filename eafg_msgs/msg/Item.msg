# A movable object.

string name
string kind              # One of the map's kinds.
geometry_msgs/Pose pose  # The kind's frame in the world.
