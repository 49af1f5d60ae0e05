"""`eafg markers`: a page of a scene's markers, to print."""
