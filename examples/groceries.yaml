# The paper's kitchen, stocked with scans that the robot is told nothing about, and seen by a rough camera:
#
#     eafg run "put the mustard on the left counter" --scene groceries.yaml --detector open
#
# The scans are of the YCB Object and Model Set (CC BY 4.0). docs/scenes.md says how to get them.
extends: kitchen
mesh_folder: ~/YCB_Dataset/ycb
kinds:
  mustard_bottle: {mesh: mustard_bottle/textured.obj, mass: 0.603}
  tomato_soup_can: {mesh: tomato_soup_can/textured.obj, mass: 0.349}
  sugar_box: {mesh: sugar_box/textured.obj, mass: 0.514}
  banana: {mesh: banana/textured.obj, mass: 0.066}
  apple: {mesh: apple/textured.obj, mass: 0.068}
  lemon: {mesh: lemon/textured.obj, mass: 0.029}
objects:
  chicken_leg: null
  salt_shaker: null
  pepper_shaker: null
  pot_lid: null
  pot: null
  mustard_bottle: {in: fridge}
  tomato_soup_can: {in: cabinet}
  sugar_box: {in: cabinet}
  banana: {in: fridge}
  apple: {in: fridge}
  lemon: {in: fridge}
faults:
  unknown: all
  depth_noise: 0.002
  depth_holes: 0.05
  depth_unit: mm
  blur: 0.8
  colour_noise: 0.02
  light: 0.7
