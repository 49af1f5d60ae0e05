# An L of 4.2 by 3.0 with an island, and aisles of 1.2. Standard units, in metres and degrees.
floor: [-1.4, -3.9, 4.2, 0.6]
start: {x: [-0.8, -0.5], y: [-1.6, -1.0], heading: [20, 50]}
fixtures:
  worktop:
    type: run
    from: [0, 0]
    opens: 110
    units:
      larder: {width: 0.6, height: 2.1, stack: door, shelves: [0.45, 0.8, 1.1, 1.4, 1.75]}
      fridge: {width: 0.6, height: 1.85, stack: [fridge, {type: freezer, height: 0.6, hinge: slide}], hinge: right, opens: 120, shelves: [1.0, 1.3], bins: [0.8, 1.2]}
      drawers: {width: 0.5, stack: [{type: drawer, height: 0.16, name: cutlery_drawer}, drawer, drawer]}
      sink: {width: 0.8, top: sink, stack: door, hinge: both}
      dishwasher: {width: 0.6, stack: dishwasher, shelves: 0.5}
      corner: {width: 1.1, stack: door, blind: {right: 0.68}, opens: 90, search: false}
  counter:
    type: run
    from: [3.6, 0]
    yaw: -90
    opens: 110
    units:
      filler: {width: 0.1, stack: panel}
      spices: {width: 0.5, stack: [drawer: 0.16, door], hinge: right, shelves: 0.42}
      stove: {width: 0.6, top: hob, stack: [drawer, drawer]}
      baking: {width: 0.6, stack: [drawer: 0.16, door], shelves: 0.42}
      tower: {width: 0.6, height: 2.1, stack: [door, {type: microwave, height: 0.38, name: microwave}, {type: oven, height: 0.6, name: oven}, drawer: 0.3, drawer: 0.3]}
  wall_units:
    type: run
    from: [2.5, 0.25]
    bottom: 1.4
    opens: 110
    handle: knob
    units:
      mug_cupboard: {width: 0.8, stack: door, hinge: both, shelves: 1.75}
      open_shelves: {width: 0.9, stack: shelves, shelves: 1.75}
  island:
    type: run
    from: [2.4, -1.2]
    yaw: 180
    overhang: 0.3
    opens: 110
    handle: knob
    units:
      pans: {width: 0.8, stack: [drawer: 0.16, drawer, drawer]}
      crockery: {width: 0.8, stack: [drawer: 0.16, door], hinge: both, shelves: 0.42}
  hood: {type: wall, at: [3.75, -0.9], yaw: -90, size: [0.6, 0.45, 0.5], bottom: 1.6}
  back_wall: {type: wall, at: [1.45, 0.6], size: [5.7, 0.1, 2.4]}
  side_wall: {type: wall, at: [4.2, -1.65], yaw: -90, size: [4.5, 0.1, 2.4]}
objects:
  chicken_leg: {in: fridge}
  tomato: {in: fridge}
  salt_shaker: {in: larder}
  pepper_shaker: {in: larder}
  potato: {in: pans_drawer}
  mug: {on: worktop_2}
  pot: {on: island}
  pot_lid: {on: pot}
