# How far a region was searched for one need.

string region
float64 share_seen  # From 0 to 1.
bool cleared        # Whether the need could not rest in what is unseen of it.
