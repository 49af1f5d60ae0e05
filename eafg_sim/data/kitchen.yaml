# The paper's kitchen: one run along a wall, with its fronts on y = 0. Metres and degrees.
floor: [-1.4, -3.0, 5.4, 0.6]
start: {x: [1.6, 2.9], y: [-2.1, -1.5], heading: [78, 102]}
fixtures:
  fridge: {type: fridge, at: [0.4, 0], size: [0.8, 0.65, 1.97], shelves: [1.35, 1.0, 0.65], hinge: left}
  sink: {type: sink, at: [1.2, 0], size: [0.8, 0.6, 0.85]}
  left_counter: {type: counter, at: [2.2, 0], size: [1.2, 0.6, 0.85]}
  cabinet: {type: cabinet, at: [2.2, 0.27], size: [0.76, 0.33, 0.62], bottom: 1.08, hinge: both}
  stove: {type: stove, at: [3.13, 0], size: [0.66, 0.6, 0.85]}
  right_counter: {type: counter, at: [3.96, 0], size: [1.0, 0.6, 0.85]}
  wall: {type: wall, at: [3.1, 0.6], size: [4.6, 0.15, 2.5]}
  niche_wall: {type: wall, at: [-0.3, 0.65], size: [2.2, 0.1, 2.5]}
objects:
  chicken_leg: {in: fridge_shelf}
  salt_shaker: {in: cabinet, side: left}
  pepper_shaker: {in: cabinet, side: right}
  pot: {on: right_counter}
  pot_lid: {on: pot}
