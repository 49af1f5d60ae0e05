# colcon does not look inside one package for another.
build:
  base-paths: [., eafg_msgs]
test:
  base-paths: [., eafg_msgs]
  pytest-args: [test/ros]
list:
  base-paths: [., eafg_msgs]
