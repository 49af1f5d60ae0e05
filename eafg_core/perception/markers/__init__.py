"""ArUco markers: where they go, how they are printed, and the detector that reads them."""
