# An action that failed on the robot.

# The fingers closed on nothing, or lost what they held.
string SLIPPED="slipped"
# A motion did not arrive.
string STALLED="stalled"
# The arm refused a motion, which would collide.
string BLOCKED="blocked"
# The arm refused a motion, which would pass a joint's limit.
string OUT_OF_REACH="out_of_reach"
# No failure: the base stands a little off, and is to be planned for from there.
string DISPLACED="displaced"

string action  # A literal such as pick(cup).
string reason
string measured  # What the robot sensed, as a clause such as "the base stopped 23 cm short". It may be empty.
Hold[<=1] hold  # The grasp that slipped.
