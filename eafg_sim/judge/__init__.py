"""The rules by which a simulation is judged. They read poses and solids, and know no engine."""
