"""The truth: scenes with their hidden contents, and the simulator that judges what a robot does in them."""

from eafg_sim.scenes.scene import Scene, load_scene
from eafg_sim.simulation import Simulation, Truth

__all__ = ["Scene", "Simulation", "Truth", "load_scene"]
