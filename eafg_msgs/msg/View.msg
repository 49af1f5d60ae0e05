# What an object looked like in a frame.

uint32 frame_index
Box box
uint32 pixels       # How many show the object.
float64 hidden      # The share of its outline that something nearer hides, or the edge of the picture.
float64 pixel_size  # What a pixel spans at the object, m.
float64 bearing     # From where it was seen, about the z axis of the object's frame, rad.
Score[] scores      # For every phrase that was asked about and for the likeliest names, the best first.
