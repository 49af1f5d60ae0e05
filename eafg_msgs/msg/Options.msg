# The choices that the episode loop ran with. The others, such as recovery and tidying, are in the settings of Start.

uint64 seed
bool audit     # Whether it freezes requirements and checks task subgoals.
uint32 rounds  # How many rounds of evidence the model gets.
bool mosaic    # Whether the model is shown all of a round's images, or only the last.
bool findings  # Whether its findings are retained from one round to the next.
bool labels    # Whether names and boxes are drawn on its images.
bool open_vocabulary  # Whether a segmenter names things of no known kind.
bool all_described true  # The user's word that the map's kinds are all that there are.
Predicate[] predicates
