# What a goal calls for.

Need[] needs
string[] literals  # What must hold at the end, over the names of the needs and the map.
string[] fixtures  # By name or type, whether or not the map has them.
string[] forbidden # What must not hold at the end.
Need[] unwanted    # The things that only `forbidden` is about.
bool verbatim      # Given by rules or a recipe, and so not searched for a model's slips.
