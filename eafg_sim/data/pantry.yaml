# The paper's kitchen with a drawer, two more cupboards, and clutter.
extends: kitchen
floor: [-1.4, -3.0, 7.6, 0.6]
fixtures:
  drawer: {type: drawer, at: [4.76, 0], size: [0.6, 0.6, 0.85]}
  end_counter: {type: counter, at: [5.51, 0], size: [0.9, 0.6, 0.85]}
  small_cabinet: {type: cabinet, at: [5.36, 0.27], size: [0.5, 0.33, 0.62], bottom: 1.08, hinge: left}
  cupboard: {type: cabinet, at: [6.26, 0], size: [0.6, 0.6, 1.8], shelves: [1.1, 0.7], hinge: right}
  wall: {at: [4.2, 0.6], size: [6.8, 0.15, 2.5]}
objects:
  milk: {kind: milk_carton, in: fridge}
  tomato: {in: fridge}
  mug: {in: small_cabinet}
  cereal_box: {in: cupboard}
  potato: {in: cupboard}
  onion: {in: drawer}
