# A camera image with names and boxes drawn on it. A round's pictures, top to bottom, make its mosaic.

string caption           # The subgoal after which it was taken, or start, or now.
sensor_msgs/Image image  # rgb8 or bgr8.
string[] labels          # The names drawn on it.
