# What is carried from one round to the next.

Attempt[] history  # Every subgoal so far, in order.
string summary     # The observed facts. The model rewrites this and the findings each round.
string[] findings
