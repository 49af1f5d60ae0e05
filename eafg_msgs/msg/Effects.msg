# A predicate's symbolic effects, for plan validation. Numbers are the positions of its arguments, from 0.

int32[] moves         # The objects that are picked up.
int32[] opens         # The places whose doors may be left open.
int32[] uncovers      # The containers whose lids come off.
bool places           # Whether the first argument comes to rest at the last.
bool adds             # Whether something gets into the last argument.
bool frees_hand       # Whether what the robot holds is put down first.
bool passive          # Whether it comes true of any container that stands where what it needs is turned on.
bool lasts            # Whether it stays true once it has come true.
string opposite       # The predicate that it ends, for the same arguments.
int32 stage           # Where it comes in a task, from 0 for putting things in place to 80 for filling the hand.
