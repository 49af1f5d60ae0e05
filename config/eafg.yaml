# The nodes' parameters, at their defaults. `ros2 param describe NODE NAME` explains each, and so does docs/ros.md.
# They are all under /** because the nodes must agree on those that they share. Each reads only its own.
# Left out are those whose default differs on a real robot: see docs/robot.md.
/**:
  ros__parameters:
    scene: kitchen
    seed: 0
    robot: pr2
    gate: audited
    actions: ""
    solver: builtin
    sim: pybullet
    hardware: false
    dry_run: false
    start_timeout: 30.0
    silence_timeout: 4.0

    # evidence_planner
    goal: ""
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
    stale_timeout: 0.5
    arm: auto
    moveit_config: ""

    # simulator
    gui: false
    real_time_factor: 0.0
    publish_rate: 10.0
