# The meaning of the label image that has the same stamp.

std_msgs/Header header
Label[] labels  # Value n stands for entry n - 1, and 0 for nothing that has a name.
