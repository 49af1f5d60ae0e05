# A subgoal, and what came of it.

string DONE="done"
string FAILED="failed"
# It never reached the planner.
string REFUSED="refused"

string phase       # One of evidence, task and tidy.
string subgoal     # A literal such as opened(door), or whatever a model wrote if it was refused.
string status
string reason
string[] blockers  # What was in the way.
string cause       # Why it failed, was refused or fell short: a word of docs/usage.md. Empty when it was simply done.
bool lasting       # The cause is the robot's build or the furniture, so it is no use to try again.
