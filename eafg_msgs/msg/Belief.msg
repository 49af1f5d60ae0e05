# What the robot holds to be true.

Item[] items
JointPosition[] joints  # A joint that is left out is closed or off.
Hold[<=1] held          # The held object is among the items too.
string[] marks          # Literals for effects that do not show in the poses, such as filled(bowl).
RobotState robot
Sighting[] sightings    # May be left empty.
