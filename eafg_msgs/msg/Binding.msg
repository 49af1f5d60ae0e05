# A need, and the seen object that meets it.

string need
string label  # The object's name.
