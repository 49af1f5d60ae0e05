# How well a name fits a crop.

string name
float64 probability  # Against a broad list of household names.
