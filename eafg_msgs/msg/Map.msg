# All that the robot is told about a place. It holds no movable object.
# Here and in every other message, the world frame has z up. In tf it is named scene, and in a run's own bag map.

Fixture[] fixtures
Joint[] joints
Region[] regions
Kind[] kinds       # The shapes that the robot knows. This says nothing about what the place holds.
float64[4] bounds  # The floor that the robot may use, as least x, least y, greatest x and greatest y, m.
