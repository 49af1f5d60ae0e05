# One thing that happened in a run. Every request at one of the loop's ports is an event, and so is its reply.
# The comment on each kind names the fields that it fills. The others are empty.
#
# What is large is not sent twice, so read a run's events in sequence:
# - The map is only in STARTED.
# - A grid of shape 0 is the same as that region's in the last coverage.
# - A picture with an image of width 0 has the image at the same place in the last situation.
# - An item with no kind and no shape has the shape and the views of the last item of its name.
# - A frame's images are on the frames/ topics, with the event's stamp. Here they have sizes but no data.

uint32 FORMAT=2

# start
string STARTED="started"
# requirements_query
string REQUIREMENTS_ASKED="requirements_asked"
# seconds, requirements, exchanges
string REQUIREMENTS_ANSWERED="requirements_answered"
# requirements
string REQUIREMENTS_FROZEN="requirements_frozen"
# phase, situation
string SUBGOALS_ASKED="subgoals_asked"
# seconds, phase, proposal, exchanges
string SUBGOALS_ANSWERED="subgoals_answered"
# faults, and in names the audit's own subgoals when the model has had its last try
string SENT_BACK="sent_back"
# situation, belief, coverage
string GATE_ASKED="gate_asked"
# seconds, round, decision, exchanges
string GATE_ANSWERED="gate_answered"
# seconds, faults, exchanges
string MODEL_FAILED="model_failed"
# phase, subgoal
string SUBGOAL_BEGUN="subgoal_begun"
# attempt
string SUBGOAL_ENDED="subgoal_ended"
# plan_query, belief, coverage
string PLAN_ASKED="plan_asked"
# seconds, and plan or unsolved
string PLAN_ANSWERED="plan_answered"
# plan
string EXECUTION_ASKED="execution_asked"
# seconds, execution
string EXECUTION_ANSWERED="execution_answered"
# frame_index, again
string FRAME_ASKED="frame_asked"
# seconds, frame_index, frame
string FRAME_ANSWERED="frame_answered"
# seconds, frame_index, detections
string DETECTED="detected"
# seconds, frame_index, segmentation, exchanges
string SEGMENTED="segmented"
# seconds, frame_index, boxes, instances, and in names the objects that are new
string PERCEIVED="perceived"
# conclusion
string ENDED="ended"
# result. It comes last, once the run has been judged.
string RESULT="result"

# These four come first in every format.
uint32 format
uint32 sequence         # From 0 in each run, with no gaps.
string run              # The same in all events of one run, and in no other's.
std_msgs/Header header  # The stamps of a run rise strictly.

string kind
float64 seconds         # How long the reply took on the wall clock, s.
string phase            # One of evidence, task and tidy.
uint32 round            # From 1.
string subgoal
uint32 frame_index      # From 0.
bool again              # Whether a frame repeats the last view, to lessen its noise.
string[] faults
string[] names
Exchange[] exchanges
Start[<=1] start
RequirementsQuery[<=1] requirements_query
Requirements[<=1] requirements
Situation[<=1] situation
Proposal[<=1] proposal
Belief[<=1] belief
Coverage[<=1] coverage
Decision[<=1] decision
Attempt[<=1] attempt
PlanQuery[<=1] plan_query
Plan[<=1] plan
Unsolved[<=1] unsolved
Execution[<=1] execution
Frame[<=1] frame
Detections[<=1] detections
Segmentation[<=1] segmentation
Box[] boxes
Item[] instances
Conclusion[<=1] conclusion
RunResult[<=1] result
