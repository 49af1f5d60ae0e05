"""Gazebo as the engine: real physics, in a server process of its own."""

from eafg_sim.gazebo.install import find_gazebo

__all__ = ["find_gazebo"]
