# One call of a model.

string purpose              # Such as assess or repair.
string prompt
string reply
sensor_msgs/Image[] images  # As they were sent.
uint64 input_tokens
uint64 output_tokens
