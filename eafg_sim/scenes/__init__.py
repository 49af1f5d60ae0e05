"""Scenes: a map, the objects that it hides, and the faults to inject."""
