"""Why planning failed, worked out by changing one thing at a time in the geometry. It runs only after a failure."""
