# For every robot, unless its configuration has these keys. The robot file's speed scale applies on top.
planning_pipelines:
  pipeline_names: [ompl]
plan_request_params:
  planning_pipeline: ompl
  planner_id: RRTConnect
  planning_attempts: 1
  planning_time: 5.0
  max_velocity_scaling_factor: 1.0
  max_acceleration_scaling_factor: 1.0
