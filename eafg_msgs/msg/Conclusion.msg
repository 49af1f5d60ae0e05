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
string cause          # One word for why it ended so: see docs/usage.md.
string[] left_on      # The faucets and knobs that a person must turn off.
string[] assumptions  # Sentences: what a halt rests on without having seen it.
