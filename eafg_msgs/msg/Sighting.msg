# The grounds for believing in an object.

string name
uint32 first_frame  # Frames are numbered from 0 in each run.
uint32 last_frame
float64 weight      # How much the pose rests on, in good views.
