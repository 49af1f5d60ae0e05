"""`eafg doctor`: what is there, what is missing, and the remedy."""
