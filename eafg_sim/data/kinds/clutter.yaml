# What `clutter` draws from, besides some bundled kinds. None is an ingredient, so that clutter changes no recipe's outcome.
can: {cylinder: [0.074, 0.11], colour: [0.68, 0.7, 0.72], mass: 0.45}
jar:
  mass: 0.4
  symmetry: 0
  parts:
    - {cylinder: [0.07, 0.1], colour: [0.55, 0.1, 0.25]}
    - {cylinder: [0.07, 0.015], at: [0, 0, 0.1075], colour: [0.85, 0.7, 0.25]}
bottle:
  mass: 0.7
  symmetry: 0
  parts:
    - {cylinder: [0.066, 0.17], colour: [0.12, 0.42, 0.2]}
    - {cylinder: [0.066, 0.08], taper: 0.35, at: [0, 0, 0.21], colour: [0.12, 0.42, 0.2]}
glass: {cylinder: [0.064, 0.12], colour: [0.7, 0.85, 0.9], traits: [upright]}
bowl: {vessel: {diameter: 0.16, height: 0.07, colour: [0.3, 0.45, 0.75]}, mass: 0.3}
plate: {cylinder: [0.24, 0.02], colour: [0.96, 0.96, 0.93], mass: 0.45}
tub: {box: [0.18, 0.12, 0.07], colour: [0.45, 0.7, 0.85], mass: 0.3}
tea_box: {box: [0.13, 0.07, 0.075], colour: [0.2, 0.5, 0.35], mass: 0.08}
sponge: {box: [0.1, 0.065, 0.03], colour: [0.95, 0.85, 0.3], mass: 0.02}
rolling_pin: {cylinder: [0.05, 0.3], rpy: [0, 90, 0], symmetry: 2, colour: [0.8, 0.64, 0.42], mass: 0.35}
