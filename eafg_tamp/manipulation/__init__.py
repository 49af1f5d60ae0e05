"""The manipulation domain: its samplers, its skills, and the planner that hands them to the solver."""
