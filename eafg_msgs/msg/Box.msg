# Where something named shows in a frame. All four edges are pixels of the box.

string name
int32 left
int32 top
int32 right
int32 bottom
