# A name on the map, as a model is told it.

string name
string role   # A fixture's type, or a joint's or a region's role.
string store  # The store that a region is in or a joint closes, or the burner or basin that a joint controls.
