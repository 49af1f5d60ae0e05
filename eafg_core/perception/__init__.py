"""From frames to objects, coverage and pictures."""
