# What a model is shown when it is asked for a goal's requirements.

string goal
Layout layout
Predicate[] predicates
string[] kinds     # Every kind whose shape the robot knows.
string[] feedback  # Why the last reply was sent back.
NamedKind[] traits  # Of those kinds.
bool open_vocabulary  # Whether the robot also recognises things of other kinds, by their looks.
