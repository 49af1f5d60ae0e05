# A robot's description, complete without its mesh files.

string name
string urdf
rcl_interfaces/Parameter[] settings  # The keys of the robot's file, such as gripper.width.
Link[] links
