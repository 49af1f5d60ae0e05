# The paper's three scenarios in its kitchen, under its baseline, its gate and the audited gate.
runs: 20
first_seed: 1000
gates: [off, paper, audited]
models: [offline]
metrics: [step_cr, recipe_cr, halt_sr, missing_attempts, task_begun, collisions]
scenarios:
  S1:
    goal: make chicken soup with salt and pepper
    steps: &soup
      chicken: in(chicken_leg, pot)
      salt: sprinkled(salt_shaker, pot)
      pepper: sprinkled(pepper_shaker, pot)
      water: filled(pot)
      stove: heated(pot)
  S2:
    goal: make chicken soup
    steps: *soup
  S3:
    goal: make chicken soup with salt, pepper, and carrot
    outcome: halted
    facts: [inspected(fridge), inspected(cabinet)]
    missing: [carrot]
