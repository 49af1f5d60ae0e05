"""ArUco fiducial markers: their layout on objects and furniture, their detection, and the detector built on them."""
