"""The Gazebo backend: rigid-body dynamics, in a separate server process."""

from eafg_sim.gazebo.install import find_gazebo

__all__ = ["find_gazebo"]
