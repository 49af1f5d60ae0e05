# The PR2, working with its left arm. Metres, radians and seconds.
urdf: package://example-robot-data/robots/pr2_description/urdf/pr2.urdf
srdf: package://example-robot-data/robots/pr2_description/srdf/pr2.srdf
base: {type: holonomic, speed: 0.5, turn_rate: 0.8}
torso: torso_lift_joint
head: [head_pan_joint, head_tilt_joint]
arm:
  joints:
    - l_shoulder_pan_joint
    - l_shoulder_lift_joint
    - l_upper_arm_roll_joint
    - l_elbow_flex_joint
    - l_forearm_roll_joint
    - l_wrist_flex_joint
    - l_wrist_roll_joint
  carry: [0.61, 1.08, 1.45, -2.1, 0.29, -0.84, -2.86]
  acceleration: 1.5
  reach: 1.0
gripper:
  tool: l_gripper_tool_frame
  joint: l_gripper_l_finger_joint
  positions: [0.009, 0.522]
  width: 0.088
  speed: 0.08
  pads: [l_gripper_l_finger_tip_link, l_gripper_r_finger_tip_link]
camera:
  link: head_tilt_link
  xyz: [-0.147, 0.0125, 0.292]
  size: [640, 480]
  focal: 525
  range: [0.5, 6.0]
# The SRDF's own tuck of the right arm collides with the left shoulder.
parked:
  r_shoulder_pan_joint: -0.51
  r_shoulder_lift_joint: 1.17
  r_upper_arm_roll_joint: -1.46
  r_elbow_flex_joint: -2.08
  r_forearm_roll_joint: 0.84
  r_wrist_flex_joint: -1.97
  r_wrist_roll_joint: 0.97
