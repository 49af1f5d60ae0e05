# The names on the map.

Named[] fixtures
Named[] joints
Named[] regions
string[] stores  # The closed storage. A store's name stands for all its shelves.
string[] exempt  # The stores and regions that a search leaves out, on the user's word.
