# The axis-aligned box around an object as it truly stands, in the scene's frame.

string name      # The scene's.
float64[3] low   # The least x, y and z, m.
float64[3] high  # The greatest.
