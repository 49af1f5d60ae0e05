# A galley 3.6 long with an aisle of 1.2, open at its left end. Standard units, in metres and degrees.
floor: [-1.8, -2.0, 3.6, 0.6]
start: {x: [-1.1, -0.9], y: [-0.7, -0.5], heading: [-10, 10]}
fixtures:
  worktop:
    type: run
    from: [0, 0]
    opens: 110
    units:
      fridge: {width: 0.6, height: 1.85, stack: [fridge, freezer: 0.65], opens: 120, shelves: [0.42, 1.05, 1.32], bins: [0.85, 1.25]}
      drawers: {width: 0.6, stack: [{type: drawer, height: 0.16, name: cutlery_drawer}, drawer, drawer]}
      dishwasher: {width: 0.6, stack: dishwasher, shelves: 0.5}
      sink: {width: 0.8, top: sink, stack: door, hinge: both}
      crockery: {width: 0.9, stack: [drawer: 0.16, door], hinge: both, shelves: 0.42}
      filler: {width: 0.1, stack: panel}
  wall_units:
    type: run
    from: [0.65, 0.25]
    bottom: 1.37
    opens: 110
    units:
      glass_cupboard: {width: 0.55, stack: door, hinge: right, shelves: 1.72}
      mug_cupboard: {width: 0.6, stack: door, hinge: both, shelves: 1.72}
      window: {width: 0.8, stack: gap}
      open_shelves: {width: 1.0, stack: shelves, shelves: 1.72}
  counter:
    type: run
    from: [3.6, -1.2]
    yaw: 180
    opens: 110
    units:
      end_panel: {width: 0.1, stack: panel}
      baking: {width: 0.8, stack: [drawer: 0.16, door], hinge: both, shelves: 0.42}
      pans: {width: 0.6, stack: [drawer: 0.16, drawer, drawer]}
      stove: {width: 0.6, top: hob, stack: {type: oven, name: oven}, shelves: 0.42}
      tins: {width: 0.9, stack: [{type: drawer, height: 0.16, across: 2}, door], hinge: both, shelves: 0.42}
      larder: {width: 0.6, height: 2.07, stack: door, hinge: right, shelves: [0.45, 0.8, 1.1, 1.4, 1.72]}
  microwave: {type: microwave, at: [3.3, -1.43], yaw: 180, size: [0.48, 0.36, 0.28], bottom: 0.91}
  hood: {type: wall, at: [1.8, -1.35], yaw: 180, size: [0.6, 0.45, 0.5], bottom: 1.6}
  back_wall: {type: wall, at: [0.95, 0.6], size: [5.5, 0.1, 2.4]}
  front_wall: {type: wall, at: [1.85, -1.8], yaw: 180, size: [3.7, 0.1, 2.4]}
  end_wall: {type: wall, at: [3.6, -0.6], yaw: -90, size: [2.4, 0.1, 2.4]}
objects:
  chicken_leg: {in: fridge}
  milk: {kind: milk_carton, in: fridge}
  salt_shaker: {in: larder}
  pepper_shaker: {in: larder}
  onion: {in: tins_drawer}
  mug: {on: worktop}
  pot: {on: counter_2}
  pot_lid: {on: pot}
