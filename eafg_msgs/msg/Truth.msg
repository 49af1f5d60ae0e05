# A simulator's judgement.

string[] facts       # The true state, as sorted literals.
uint32 collisions    # How many there have been.
string[] contacts    # What collided, each pair once, such as "milk with drawer".
string[] identities  # Only in a result: what each instance truly is, such as "object_3 is banana".
