# What the planner gives and the executor takes.

Step[] steps
bool complete true  # False when it only gets nearer the subgoal, so that the planner must be asked again.
