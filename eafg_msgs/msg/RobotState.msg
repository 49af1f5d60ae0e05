# What a robot's drivers report.

sensor_msgs/JointState joints  # The positions of the torso, the arm and the head. The stamp is the whole state's.
BasePose base
float64 gripper_width          # Between the fingers, m.
