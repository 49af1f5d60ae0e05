# What the planner gives and the executor takes.

Step[] steps
bool complete true  # False when it only gets nearer the subgoal, so that the planner must be asked again.
string[] in_vain    # The moves of occluders, such as pick(jar), that were tried first and have no plan.
