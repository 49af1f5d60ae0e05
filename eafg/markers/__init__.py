"""`eafg markers`: a scene's ArUco fiducials, to print."""
