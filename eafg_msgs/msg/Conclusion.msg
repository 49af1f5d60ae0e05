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
string[] assumptions  # Sentences: what a halt rests on without having seen it.
string[] achieved     # The goal's literals that the robot believes to hold.
string[] side_effects # The literals that the robot made true and the goal did not ask for.
string[] in_doubt     # The instances that may be, or may hide, what is missing.
