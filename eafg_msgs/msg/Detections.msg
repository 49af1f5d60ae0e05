# What a detector found in a frame.

Detection[] objects
JointPosition[] joints  # Those that showed well enough.
Box[] boxes             # Of objects, fixtures and joints.
