"""The loop's own subgoals for one instance. No state shows them and no prompt lists them, so they have no rule."""

SEEN_CLOSER = "seen_closer"
"""A near, unhidden view from a bearing that its views lack, or else views of it in the hand."""
SEEN_UNDER = "seen_under"
"""It is lifted for a look at where it stood, and put back."""
