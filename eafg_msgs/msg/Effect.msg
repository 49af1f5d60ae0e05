# What a step changes in the world when it succeeds.

Hold[<=1] takes           # The hand now holds this.
Item[<=1] puts            # The object comes to rest at this pose, and the hand is empty.
JointPosition[<=1] joint  # The joint now stands here.
string[] marks            # Literals that now hold, such as sprinkled(shaker, bowl).
