# A thing that the robot was never told about, as a result gives it.

string label
Score[] names         # The likeliest, the best first. None without a model that names.
NeedMatch[] matches
string[] meets        # The needs that it was bound to.
