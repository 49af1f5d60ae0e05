# What a segmenter found in a frame.

Segment[] segments
