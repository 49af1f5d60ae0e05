# The audited gate in kitchens never seen before, with faults, with a hidden ingredient, and with a jammed door.
runs: 20
first_seed: 1000
gates: [audited]
models: [offline]
metrics: [success, false_halts, false_starts, collisions, looks, robot_seconds, compute_seconds]
scenarios:
  random-S1: &soup
    goal: make chicken soup with salt and pepper
    scene: random
    outcome: completed
    steps: &steps
      chicken: in(chicken_leg, pot)
      salt: sprinkled(salt_shaker, pot)
      pepper: sprinkled(pepper_shaker, pot)
      water: filled(pot)
      stove: heated(pot)
  random-S3:
    goal: make chicken soup with salt, pepper, and carrot
    scene: random
    outcome: halted
    missing: [carrot]
  faults:
    <<: *soup
    scene:
      extends: kitchen
      faults: {slip: 0.2, pose_noise: 0.005, missed_detections: 0.1}
  behind-milk: &carrot_soup
    goal: make chicken soup with salt, pepper, and carrot
    scene:
      extends: kitchen
      objects:
        milk: {kind: milk_carton, in: fridge}
        carrot: {behind: milk}
    outcome: completed
    steps:
      <<: *steps
      carrot: in(carrot, pot)
  behind-cereal:
    <<: *carrot_soup
    scene:
      extends: kitchen
      objects:
        cereal_box: {in: fridge}
        carrot: {behind: cereal_box}
  in-drawer:
    <<: *carrot_soup
    scene:
      extends: pantry
      objects:
        carrot: {in: drawer}
  under-lid:
    <<: *carrot_soup
    scene:
      extends: kitchen
      objects:
        carrot: {in: pot}
  jammed-fridge:
    goal: make chicken soup with salt and pepper
    scene:
      extends: kitchen
      faults: {jammed: [fridge_door]}
    outcome: inconclusive
    uninspected: [fridge_shelf]
