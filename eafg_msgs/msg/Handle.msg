# Where a joint is held.

geometry_msgs/Pose pose  # In the joint's moving frame. The gripper comes along x and closes along y.
float64 width            # Between the fingers, m.
float64 slide            # How far from the middle a grasp may sit along z, m.
float64 swivel           # How far a grasp may be turned about z, rad.
