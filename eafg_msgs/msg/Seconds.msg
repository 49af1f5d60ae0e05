# Where a run's time went, s. All but the last are on the wall clock.

float64 model
float64 tamp
float64 perception
float64 simulation
float64 robot_motion  # The time that the motions take at the robot's speed limits.
