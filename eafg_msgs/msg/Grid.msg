# What has been seen of one region. The cells fill the region exactly and lie in its own frame.
# A mask has a bit for each cell, with z changing fastest and x slowest, and the first cell in a byte's highest bit.

string region               # A region of the map, or a container among the believed items.
uint32[3] shape             # Cells along x, y and z.
geometry_msgs/Vector3 cell  # A cell's size, m.
uint8[] free                # Mask. Depth has shown free space through the cell's centre.
uint8[] taken               # Mask. The centre is, or was, inside something known.
uint8[] beside              # Mask. The centre is, or was, within a centimetre of a believed object.
float64[] strays            # Depth points that nothing explains, as x, y, z, x, y, z and so on, m.
