"""Between the core's dataclasses and `eafg_msgs`.

Encoding gives a message's fields as plain values, which `message_builder.build` turns into a message of `rclpy` or of
`rosbags`. Decoding reads a message of either, and raises `InputError` for one that makes no sense.
"""
