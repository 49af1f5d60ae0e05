"""The planning domain: a module for each bundled predicate, with its meaning, symbolic effects and rule."""
