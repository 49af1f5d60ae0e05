# A gate's judgement of one round.

string READY="ready_to_plan"
string MORE="need_more_evidence"
string HALT="halt"
string INCONCLUSIVE="inconclusive"

string verdict
string reason           # One sentence for a person.
string model_verdict    # What the model said. Where that differs, the gate did not follow it.
string[] subgoals       # The next round's, as literals.
string[] missing        # What is required and has not been found.
Ground[] grounds        # Only from the audited gate.
EvidenceState evidence  # This and the next two go into the next round's situation.
Binding[] bindings
string[] feedback
string cause            # Of a halt or an inconclusive, if the gate names one.
Rejection[] rejections  # All that stand, from this round and earlier ones.
