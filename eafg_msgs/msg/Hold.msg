# An object in the hand.

string name
geometry_msgs/Pose grasp  # The object's pose in the tool's frame.
