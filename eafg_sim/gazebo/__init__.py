"""The Gazebo backend: rigid-body dynamics, in a separate server process."""
