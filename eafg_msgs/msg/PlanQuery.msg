# What a plan is wanted for. Only the subgoal must be given.

string subgoal      # A literal such as on(cup, table).
uint64 seed
uint32 attempt      # With the seed, it keys the sampling. Change it to get another plan.
Setback[] setbacks  # What has failed so far. The planner tries it another way, or does without it.
bool evidence       # Whether only reversible actions may be used.
string[] sought     # For inspected, the kinds to clear the place for. Empty for all of the map's.
