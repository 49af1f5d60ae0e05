# A model's word that a seen object will not do for a need, whatever its kind.

string need
string label
string reason
