runs: 1
first_seed: 3
gates: [audited]
options:
  full: {}
  last_image: {mosaic: false}
scenarios:
  lid: {goal: pick up the pot lid, outcome: completed, facts: [holding(pot_lid)]}
