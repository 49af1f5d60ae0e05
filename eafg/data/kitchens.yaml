# Kitchens as people have them: narrow aisles, 15 to 35 stores, clutter, and things anywhere that they fit.
runs: 30
first_seed: 1000
gates: [audited]
models: [offline]
metrics: [success, false_halts, collisions, robot_seconds, spl]
scenarios:
  ordinary-soup: &soup
    goal: make chicken soup with salt and pepper
    scene: ordinary
    outcome: completed
    sought: [chicken_leg, salt_shaker, pepper_shaker, pot]
    steps:
      chicken: in(chicken_leg, pot)
      salt: sprinkled(salt_shaker, pot)
      pepper: sprinkled(pepper_shaker, pot)
      water: filled(pot)
      stove: heated(pot)
  galley-soup: {<<: *soup, scene: galley}
  l-shape-soup: {<<: *soup, scene: l_shape}
  ordinary-fetch: &fetch
    goal: pick up the tomato
    scene: {extends: ordinary, clutter: 20, objects: {tomato: {in: random}}}
    outcome: completed
    sought: [tomato]
    facts: [holding(tomato)]
  galley-fetch:
    <<: *fetch
    scene: {extends: galley, clutter: 20, objects: {tomato: {in: random}}}
  l-shape-fetch:
    <<: *fetch
    scene: {extends: l_shape, clutter: 20, objects: {tomato: {in: random}}}
