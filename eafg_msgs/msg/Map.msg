# All that the robot is told about a place. It holds no movable object.
# Here and in every other message, the world frame is the tf frame named scene, with z up.

Fixture[] fixtures
Joint[] joints
Region[] regions
Kind[] kinds       # The shapes that the robot knows. This says nothing about what the place holds.
float64[4] bounds  # The floor that the robot may use, as least x, least y, greatest x and greatest y, m.
