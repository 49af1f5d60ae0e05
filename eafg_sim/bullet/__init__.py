"""The PyBullet backend: the robot is moved kinematically, and Bullet measures what touches what."""
