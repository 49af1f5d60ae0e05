"""`eafg detect`: the objects in one RGB-D frame of a real camera, with no map."""
