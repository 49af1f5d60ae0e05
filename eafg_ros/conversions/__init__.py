"""Between the core's dataclasses and `eafg_msgs`.

An `encode_` function gives a message's fields as plain values, which `building.build` turns into a message of `rclpy`
or of `rosbags`. A `decode_` function reads a message of either, and raises `InputError` for one that makes no sense.
"""
