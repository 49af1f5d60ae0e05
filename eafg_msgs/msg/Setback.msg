# An action that failed on the robot.

# The fingers closed on nothing, or lost what they held.
string SLIPPED="slipped"
# A motion did not arrive.
string STALLED="stalled"

string action  # A literal such as pick(cup).
string reason
