# PAL's TIAGo Pro, working with its left arm. Metres, radians and seconds.
urdf: package://example-robot-data/robots/tiago_pro_description/robots/tiago_pro.urdf
frames:
  gripper_left_tool_frame: {parent: gripper_left_base_link, xyz: [0, 0, 0.155], rpy: [0, -1.5707963268, 0]}
base: {type: holonomic, speed: 0.5, turn_rate: 0.8}
torso: torso_lift_joint
head: [head_1_joint, head_2_joint]
arm:
  joints:
    - arm_left_1_joint
    - arm_left_2_joint
    - arm_left_3_joint
    - arm_left_4_joint
    - arm_left_5_joint
    - arm_left_6_joint
    - arm_left_7_joint
  carry: [0.36, -1.83, 0.47, -2.35, 0, -1.2, 0]
  acceleration: 1.5
  reach: 1.08
gripper:
  tool: gripper_left_tool_frame
  joint: gripper_left_finger_joint
  # At the URDF's limit, 0.803, the fingertips' meshes are still 8 mm apart. They meet at 0.887.
  positions: [0.887, 0]
  width: 0.079
  speed: 0.08
  pads: [gripper_left_fingertip_left_link, gripper_left_fingertip_right_link]
# A RealSense D435's colour camera, at 640 x 480.
camera:
  link: head_front_camera_link
  size: [640, 480]
  focal: 615
  range: [0.3, 6.0]
parked:
  arm_right_1_joint: -0.36
  arm_right_2_joint: -1.83
  arm_right_3_joint: -0.47
  arm_right_4_joint: -2.35
  arm_right_6_joint: -1.2
