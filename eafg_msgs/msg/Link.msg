# A link of the robot that can collide.

string name
Solid[] solids     # In the link's frame.
string[] harmless  # The links with which contact is no collision. A pair need be listed on one side only.
