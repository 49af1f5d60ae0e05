# An object that the goal calls for.

string name     # How literals and bindings refer to it.
string[] kinds  # The kinds that would do. Empty if it is of no known kind.
bool optional
uint32 count 1        # How many such objects.
bool every            # All such objects, and at least `count`.
string[] which        # Words that say which one is meant, such as red or left.
string[] at           # Where the one that is meant is found.
string[] aliases      # Other names by which it may be labelled.
bool understood true  # If not, to find nothing by its name is no halt.
float64[] least_size  # The three extents of the smallest such thing, m. Empty to go by the kinds alone.
