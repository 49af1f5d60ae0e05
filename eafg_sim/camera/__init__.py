"""The simulated RGB-D camera: colour, depth and instance segmentation."""
