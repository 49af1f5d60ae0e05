"""Compiled kinematics, collision checking, path search and sight lines."""
