# A seen object of no known kind, as a model is told it.

string label
Score[] names  # The likeliest first. Empty without a model that names things.
bool sure      # Whether the first name is a yes.
