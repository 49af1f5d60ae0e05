"""The `Robot` port, as a client of a robot's own drivers: controllers, joint states, odometry and the camera."""
