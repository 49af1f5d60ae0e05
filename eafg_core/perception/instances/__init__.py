"""Instances: objects that the robot was never told about, found in depth and measured over many frames."""
