# What has been seen of the regions. The arm stays out of unseen space, and no halt is accepted while some is left.

Grid[] grids
bool rest_is_seen  # Whether a region with no grid counts as wholly seen, rather than as wholly unseen.
