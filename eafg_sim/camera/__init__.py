"""The head camera: colour, depth and labels."""
