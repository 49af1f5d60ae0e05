"""Simulation: scenes with their hidden contents, the ground truth, and the judge of what a robot does in them."""

from eafg_sim.scenes.scene import Scene, load_scene
from eafg_sim.simulation import Simulation, Truth

__all__ = ["Scene", "Simulation", "Truth", "load_scene"]
