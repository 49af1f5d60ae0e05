"""Compiled kinematics, collision checking, motion planning and ray casting. Units are metres and radians."""
