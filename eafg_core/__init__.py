"""The method: the world as the robot knows it, perception, the gate and the episode loop."""
