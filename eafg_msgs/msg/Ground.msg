# What a verdict rests on, for one need: the frame where it was seen, or every region where it was not.

string need
bool optional
string label    # The object that meets the need. Empty when none was seen.
int32 frame -1  # The frame that showed it, or -1.
Searched[] regions
