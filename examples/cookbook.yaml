# Recipes of your own, for the offline reasoner.
things:
  sponge: {words: [scourer]}
recipes:
  poached chicken:  # "make poached chicken"
    needs: [chicken, pot]
    optional: [salt]
    steps:
      - in(chicken, pot)
      - sprinkled(salt, pot)
      - filled(pot)
      - heated(pot)
  wiping:  # its first step needs --action examples/wipe.py:Wipe
    say: [wipe the $place, clean the $place]
    needs: [sponge]
    steps:
      - wiped(sponge, $place)
      - on(sponge, $place)
