"""The PyBullet backend: the robot moves kinematically, and Bullet does the collision detection."""
