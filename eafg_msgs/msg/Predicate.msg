# A word that subgoals may use.

string name
string[] parameters  # The type of each argument, such as object or surface.
string meaning       # One line for a prompt.
bool evidence        # Whether it may be used to gather evidence.
Effects[<=1] effects  # Empty for one that handles its first argument, and works in its last.
string needs         # What a fixture must provide for it: water, heat or nothing.
