# Parameters for every launch. It sets none, so each node has its defaults: `ros2 param describe NODE NAME` explains a
# parameter, and `ros2 launch eafg kitchen.launch.py --show-args` lists them all. A file for `params_file` has this form:
#
#   /**:
#     ros__parameters:
#       scene: pantry
#       rounds: 3
#
# Keep them under /**, because the nodes must agree on those that they share. Each reads only its own.
# Keys come from the environment, never from here.
/**:
  ros__parameters: {}
