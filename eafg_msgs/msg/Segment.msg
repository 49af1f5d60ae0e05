# Pixels of a frame.

Box box         # Tight around them, with all four edges included. Its name is that of the believed object, if any.
uint8[] mask    # A bit for each pixel of the box, row by row, the highest bit of a byte first.
Score[] scores  # For every phrase that was asked about and for the likeliest names, the best first.
string kind     # The map's kind that a model takes it for, if any.
