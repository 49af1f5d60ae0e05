# An object that the goal calls for.

string name     # How literals and bindings refer to it.
string[] kinds  # The kinds that would do. Empty if it is of no known kind.
bool optional
