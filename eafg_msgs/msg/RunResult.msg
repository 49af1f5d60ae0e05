# The fields of result.json, under the same names.

uint32 format
string goal
string outcome                      # One of the constants of Conclusion.
string reason                       # One sentence for a person.
string[] missing                    # What the goal requires and was not found.
string[] uninspected                # The regions in which what is missing could still rest unseen.
string[] verdicts                   # The gate's, in each round.
Attempt[] subgoals                  # The evidence and task subgoals in order, refused ones too.
Attempt[] tidying                   # What the loop closed, turned off or put back of its own accord.
uint32 refused                      # How many subgoals were refused.
uint32 sent_back                    # How many of the model's replies the audit found faulty.
Requirements[<=1] requirements      # Only under the audited gate.
Round[] rounds
Truth[<=1] truth                    # Only in simulation.
Seconds seconds
Tokens tokens
rcl_interfaces/Parameter[] options  # Nested names are joined by a dot.
string folder                       # The run's folder, on the machine that ran the loop. Empty in an Event.
string cause                        # One word for why it ended so: see docs/usage.md.
string[] assumptions                # Sentences: what a halt rests on without having seen it.
string[] achieved                   # The goal's literals that the robot believes to hold.
string[] side_effects               # The literals that the robot made true and the goal did not ask for.
string[] unstored                   # What of the record could not be written, and why.
Instance[] instances                # The things that the robot was never told about.
string[] in_doubt                   # The instances that may be, or may hide, what is missing.
