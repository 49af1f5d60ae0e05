# The PR2 behind the interfaces of ros2_control, Nav2 and a RealSense.
extends: pr2
interfaces:
  controllers:
    torso_controller/follow_joint_trajectory: [torso_lift_joint]
    head_controller/follow_joint_trajectory: [head_pan_joint, head_tilt_joint]
    arm_controller/follow_joint_trajectory: []
  gripper: {action: gripper_controller/gripper_cmd, type: ParallelGripperCommand}
  velocity: {topic: base_controller/cmd_vel, type: TwistStamped, odometry: base_controller/odom}
  navigation: {action: navigate_to_pose, tolerance: 0.25}
  camera:
    color: camera/camera/color/image_raw
    info: camera/camera/color/camera_info
    depth: camera/camera/aligned_depth_to_color/image_raw
