# A kind of object, as a model is told it.

string name
string[] traits  # Such as shaker and lid, and container if things go in it.
