# All that a run was given.

string goal
Map map
RobotModel robot
Options options
rcl_interfaces/Parameter[] settings  # As the options of RunResult: the scene, the model, the gate and so on.
rcl_interfaces/Parameter[] versions  # Of Python and of the packages that bear on a run.
