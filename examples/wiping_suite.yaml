# eafg eval examples/wiping_suite.yaml --action examples/wipe.py:Wipe \
#     --gate audited --gate examples/checklist_gate.py:ChecklistGate
runs: 10
first_seed: 1000
models:
  - {model: offline, cookbook: cookbook.yaml}
scenarios:
  wipe:
    goal: wipe the left counter
    scene: sponge.yaml
    outcome: completed
    steps:
      wiped: wiped(sponge, left_counter)
      put_down: on(sponge, left_counter)
  no_sponge:
    goal: wipe the left counter
    scene: {extends: sponge.yaml, objects: {sponge: null}}
    outcome: halted
    missing: sponge
metrics: [success, step_cr, false_starts, collisions, looks]
