# Why there is no plan.

string UNMET_PRECONDITION="unmet_precondition"
string OUT_OF_REACH="out_of_reach"
string BLOCKED="blocked"
string DOES_NOT_FIT="does_not_fit"
string OUT_OF_BUDGET="out_of_budget"
string NOTHING_TO_REVEAL="nothing_to_reveal"

string cause
string message     # One sentence for a person or a model.
string[] blockers  # What is in the way.
