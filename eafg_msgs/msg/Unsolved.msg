# Why there is no plan.

string UNMET_PRECONDITION="unmet_precondition"
string TOO_HIGH="too_high"
string TOO_LOW="too_low"
string TOO_DEEP="too_deep"
string NO_ROOM="no_room"
string OUT_OF_REACH="out_of_reach"
string BLOCKED="blocked"
string TOO_WIDE="too_wide"
string TOO_FLAT="too_flat"
string NO_GRASP="no_grasp"
string DOES_NOT_FIT="does_not_fit"
string OUT_OF_BUDGET="out_of_budget"
string NOTHING_TO_REVEAL="nothing_to_reveal"

string cause
string message     # One clause in plain words, for a person or a model.
string[] blockers  # What is in the way.
string search      # How the search itself ended, where cause is a diagnosis made afterwards. Otherwise empty.
bool lasting       # It is down to the robot and the furniture alone, so no later try can do better.
