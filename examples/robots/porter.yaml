# A differential base, no torso, no head, no SRDF, and a camera that is fixed to the mast.
urdf: porter.urdf.xacro
frames:
  tool: {parent: twist_link, xyz: [0.12, 0, 0]}
base: {type: differential, speed: 0.5, turn_rate: 1.0}
arm:
  joints: [pan, lift, elbow, roll, flex, twist]
  carry: [0, 1.5, -2.65, 0, -0.4, 0]
  acceleration: 1.5
  reach: 1.1
gripper:
  tool: tool
  joint: left_finger
  positions: [0, 0.045]
  width: 0.09
  speed: 0.08
  pads: [left_finger_link, right_finger_link]
camera: {link: boom, xyz: [0.02, 0, 1.75], rpy: [0, 0.65, 0], size: [640, 480], focal: 320, range: [0.3, 5]}
