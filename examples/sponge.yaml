# An object kind of your own. The grasps are worked out from its shape.
extends: kitchen
kinds:
  sponge:
    box: [0.1, 0.055, 0.05]
    colour: [0.15, 0.8, 0.3]
    mass: 0.03
    traits: [wiper]  # the type of object that wipe.py asks for
objects:
  sponge: {in: cabinet}
