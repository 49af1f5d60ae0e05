# The audited gate with a camera like a real one: markers in place of labels, and depth with noise and holes.
runs: 5
first_seed: 1000
gates: [audited]
models: [offline]
options:
  markers: {detector: markers}
metrics: [success, false_halts, false_starts, collisions, looks, compute_seconds]
scenarios:
  S2: &soup
    goal: make chicken soup
    scene:
      extends: kitchen
      faults: &camera {depth_noise: 0.002, depth_holes: 0.05, depth_unit: mm}
    outcome: completed
    steps: &steps
      chicken: in(chicken_leg, pot)
      salt: sprinkled(salt_shaker, pot)
      pepper: sprinkled(pepper_shaker, pot)
      water: filled(pot)
      stove: heated(pot)
  S3: &no_carrot
    goal: &carrot_soup make chicken soup with salt, pepper, and carrot
    scene: {extends: kitchen, faults: *camera}
    outcome: halted
    missing: [carrot]
  random-S2:
    <<: *soup
    scene: {extends: random, faults: *camera}
  random-S3:
    <<: *no_carrot
    scene: {extends: random, faults: *camera}
  behind-milk:
    goal: *carrot_soup
    scene:
      extends: kitchen
      objects:
        milk: {kind: milk_carton, in: fridge}
        carrot: {behind: milk}
      faults: *camera
    outcome: completed
    steps:
      <<: *steps
      carrot: in(carrot, pot)
  unmarked-carrot:
    goal: *carrot_soup
    scene:
      extends: kitchen
      objects:
        carrot: {in: fridge}
      faults: {<<: *camera, unmarked: [carrot]}
    outcome: inconclusive
