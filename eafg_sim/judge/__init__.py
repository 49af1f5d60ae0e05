"""The judge: it scores a simulation's ground truth from poses and solids, independently of the engine."""
