# How an episode ended.

string COMPLETED="completed"
string FAILED="failed"
string HALTED="halted"
string INCONCLUSIVE="inconclusive"
string CANCELLED="cancelled"

string outcome
string reason         # One sentence for a person.
string[] missing      # What the goal requires and was not found.
string[] uninspected  # The regions in which what is missing could still rest unseen.
