# A model's subgoals.

string[] subgoals  # In order, as it wrote them.
bool give_up       # Whether it holds that something required is not there.
string reason
string[] missing
