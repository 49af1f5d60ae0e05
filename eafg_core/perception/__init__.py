"""Perception: object detection, pose estimation, voxel coverage and annotated images, from RGB-D frames."""
