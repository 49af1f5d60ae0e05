# What a run asked of its model.

uint64 input
uint64 output
uint32 requests
