# What has been seen of one region. The cells fill the region exactly and lie in its own frame.
# A mask has a bit for each cell, with z changing fastest and x slowest, and the first cell in a byte's highest bit.

string region               # A region of the map, or a container among the believed items.
uint32[3] shape             # Cells along x, y and z.
geometry_msgs/Vector3 cell  # A cell's size, m.
uint8[] free                # Mask. Depth has shown free space through the cell's centre.
uint8[] taken               # Mask. The centre is, or was, in furniture or in or beside a believed object.

# A finer lattice decides what could hide. It has this many columns along each side of a cell, and four layers in one.
uint32 split
# A number for each column, with y changing fastest. Bit k is set when no unknown object is at layer k from the floor.
int64[] ruled_out
# Depth points that nothing explains. Four numbers each, in m: x, y, z, and how near an object must be to explain it.
float64[] strays

# Each of these is empty, or has a number for each column too.
int64[] aloft   # The 60 layers above those of ruled_out, for what could lie on a tall object.
int64[] viewed  # The surfaces seen from close by: bit 0 for the floor, and a bit for each cell's height for objects' tops.
int64[] bare    # Those of them that a segmentation showed with nothing on them.
