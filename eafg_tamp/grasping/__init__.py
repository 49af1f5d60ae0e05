"""Grasp sampling for a parallel gripper: a shape and the hand give grasps."""
