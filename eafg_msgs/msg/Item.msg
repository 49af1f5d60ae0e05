# A movable object.

string name
string kind              # One of the map's kinds, or empty for an instance: a thing that the robot was never told about.
geometry_msgs/Pose pose  # The shape's frame in the world.
Kind[<=1] shape          # An instance's, as measured.
View[] views             # What an instance looks like, in each of its best crops.
