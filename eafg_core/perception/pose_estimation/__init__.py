"""Estimating an object's pose from a depth image and its known shape."""
