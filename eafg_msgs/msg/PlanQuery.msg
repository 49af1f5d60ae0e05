# What a plan is wanted for. Only the subgoal must be given.

string subgoal      # A literal such as on(cup, table).
uint64 seed
uint32 attempt      # With the seed, it keys the sampling. Change it to get another plan.
Setback[] setbacks  # What has failed so far. The planner tries it another way, or does without it.
bool evidence       # Whether only reversible actions may be used.
string[] sought     # For inspected, the kinds, or sizes like "120x50x38 mm", to clear it for. Empty for all kinds.

# A bit for each 0.1 m cell of the map's floor, from its least corner with y running fastest, the highest bit first.
# The plan glances at the cells that are not set before it drives over them. Empty takes all as seen.
uint8[] seen_floor

bool plain  # For inspected: whether only the views that show much are wanted, with no object moved for them.

# The in_vain of the subgoal's earlier plans, and look(again) for each look in a row that showed nothing new.
string[] in_vain

float64 depth_doubt  # By how much a depth reading at 1 m may be off, m. Views are chosen near enough for that.
