"""The map, the object kinds, the robot, literals, the belief and plans."""
