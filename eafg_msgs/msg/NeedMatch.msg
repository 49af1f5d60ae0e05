# Whether an instance is what a need asks for.

string YES="yes"
string NO="no"
string UNSURE="unsure"

string need
string match
