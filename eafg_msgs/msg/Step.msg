# One command, as part of an action. Only the fields of that command are read.

string FOLLOW="follow"
string DRIVE="drive"
string GRIP="grip"
string CAPTURE="capture"

string action   # A literal such as pick(cup), for people and for recovery. The robot never gets it.
string command

# FOLLOW. Positions and times, with straight lines between them. The first point is where the robot stands.
trajectory_msgs/JointTrajectory trajectory
# FOLLOW. Whether the path itself matters, as in an approach or a pull, and not only its end.
bool constrained
# DRIVE. The path, with straight lines between its poses. FOLLOW. A pose for each point, if the base moves too.
BasePose[] base
# GRIP. The opening to command, m.
float64 width
# GRIP. The opening at which something should stop the fingers, m.
float64[<=1] expected_width
# GRIP. By how much more than usual they may miss that, on a shape that was only measured, m.
float64 slack
# CAPTURE. The objects as the rest of the plan takes them to be. If the frame disagrees, plan again.
Item[] assumed

Effect effect
