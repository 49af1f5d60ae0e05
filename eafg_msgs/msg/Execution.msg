# How a plan went.

uint32 done           # How many steps succeeded.
RobotState state      # Measured at the end.
Setback[<=1] setback  # Why the next step failed, if it did.
float64 seconds       # The time that the motions take at the robot's speed limits, s.
