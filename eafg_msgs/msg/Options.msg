# The choices that the episode loop ran with.

uint64 seed
bool audit     # Whether it freezes requirements, recovers from faults, checks task subgoals and tidies up.
uint32 rounds  # How many rounds of evidence the model gets.
bool mosaic    # Whether the model is shown all of a round's images, or only the last.
bool findings  # Whether its findings are retained from one round to the next.
bool labels    # Whether names and boxes are drawn on its images.
Predicate[] predicates
