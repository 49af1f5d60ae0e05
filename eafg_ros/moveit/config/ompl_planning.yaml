# For every robot, unless its configuration has these keys.
planning_plugins: [ompl_interface/OMPLPlanner]
request_adapters:
  - default_planning_request_adapters/ValidateWorkspaceBounds
  - default_planning_request_adapters/CheckStartStateBounds
  - default_planning_request_adapters/CheckStartStateCollision
response_adapters:
  - default_planning_response_adapters/AddTimeOptimalParameterization
# A joint may stand a hair beyond its limit.
fix_start_state: true
# The default tolerance of 0.1 rad cuts corners by more than the padding.
totg: {path_tolerance: 0.005, resample_dt: 0.05}
planner_configs:
  RRTConnect: {type: "geometric::RRTConnect"}
eafg_arm:
  planner_configs: [RRTConnect]
  longest_valid_segment_fraction: 0.001
