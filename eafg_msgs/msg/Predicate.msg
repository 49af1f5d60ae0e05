# A word that subgoals may use.

string name
string[] parameters  # The type of each argument, such as object or surface.
string meaning       # One line for a prompt.
bool evidence        # Whether it may be used to gather evidence.
