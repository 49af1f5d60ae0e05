left_arm:
  planner_configs: [RRTConnect]
  # About 0.02 rad, so that no step jumps over a door.
  longest_valid_segment_fraction: 0.001
