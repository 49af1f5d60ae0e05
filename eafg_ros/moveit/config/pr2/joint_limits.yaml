# Positions and velocities are limited by the URDF.
# Metres that MoveIt's own paths keep from obstacles.
default_robot_padding: 0.008
joint_limits:
  l_shoulder_pan_joint: {has_acceleration_limits: true, max_acceleration: 1.5}
  l_shoulder_lift_joint: {has_acceleration_limits: true, max_acceleration: 1.5}
  l_upper_arm_roll_joint: {has_acceleration_limits: true, max_acceleration: 1.5}
  l_elbow_flex_joint: {has_acceleration_limits: true, max_acceleration: 1.5}
  l_forearm_roll_joint: {has_acceleration_limits: true, max_acceleration: 1.5}
  l_wrist_flex_joint: {has_acceleration_limits: true, max_acceleration: 1.5}
  l_wrist_roll_joint: {has_acceleration_limits: true, max_acceleration: 1.5}
