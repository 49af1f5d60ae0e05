# A convex solid, centred on its pose.

string BOX="box"
string CYLINDER="cylinder"
string ELLIPSOID="ellipsoid"
string HULL="hull"

string shape
geometry_msgs/Vector3 size  # Full extents along its own axes, m. A cylinder's axis is z.
geometry_msgs/Pose pose     # In the frame of whatever owns the solid.
float64[3] color            # Red, green and blue, from 0 to 1.
float64 taper 1.0           # A cylinder's top radius over its bottom radius.
float64[] points            # A hull's corners in its own frame, as x, y, z, x, y, z and so on, m.
bool grip                   # Whether a gripper may hold the owner here.
bool paint                  # Whether it is only drawn, so that nothing collides with it.
bool guessed                # Whether it closes a measured shape on its unseen side.
