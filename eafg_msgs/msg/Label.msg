# What one value of a label image stands for.

string name
string kind  # The object's kind. Empty for a fixture or a joint.
