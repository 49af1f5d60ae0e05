# The nodes' parameters, at their defaults. `ros2 param describe NODE NAME` explains each, and so does docs/ros.md.
# They are all under /** because the nodes must agree on those that they share. Each reads only its own.
/**:
  ros__parameters:
    scene: kitchen
    seed: 0
    robot: pr2
    gate: audited
    actions: ""
    solver: builtin
    sim: pybullet
    start_timeout: 30.0
    silence_timeout: 4.0

    # evidence_planner
    goal: ""
    detector: labels
    out: ""
    reset: true
    rounds: 5
    mosaic: true
    findings: true
    labels: true

    # evidence_planner and feasibility_gate. Keys come from the environment, never from here.
    model: offline
    base_url: ""
    cookbook: ""
    prompts: ""
    model_timeout: 180.0
    model_retries: 3
    temperature: -1.0
    reasoning_effort: ""
    max_images: 8
    image_size: 1024
    max_tokens: 0
    constrain: false
    model_extra: ""

    # executor
    controllers: [body_controller/follow_joint_trajectory]
    controller_joints: [""]
    gripper: gripper_controller/gripper_cmd
    base_joints: [base_x_joint, base_y_joint, base_yaw_joint]
    odom_frame: odom
    camera_triggered: true
    camera_labelled: true

    # simulator
    gui: false
    real_time_factor: 0.0
    publish_rate: 10.0
