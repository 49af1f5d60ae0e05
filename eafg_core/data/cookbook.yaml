# What the `offline` reasoner knows beside the lexicon. It holds no fact about any kitchen.

# The things of which there is more to say than their names. `out` marks what is seldom put away.
things:
  salt: {seasoning: true}
  pepper: {words: [black pepper], seasoning: true}
  mug: {out: true}
  cup: {kinds: [cup, mug], out: true}
  pot: {out: true, hollow: true}
  lid: {out: true, lid: true}

# A dish is made in a vessel: the ingredients go in, then the seasoning, and then the steps follow in order.
dishes:
  soup:
    words: [broth, stew]
    vessel: pot
    seasoning: [salt, pepper]  # used when they are found, unless the goal says otherwise
    steps: [filled, heated]
    implied: [water]  # words for what the steps bring anyway

# Amounts in a dish, which are passed over when `of` follows.
measures: [pinch, dash, bit, touch, hint, sprinkle, sprinkling, shake, splash, handful, spoonful, teaspoon, tablespoon,
  cup, bowl, pot, batch, serving, big, large, small, little, tiny, generous, good, nice]

# Words with a meaning that the rules would get wrong. A goal that has one is refused.
beyond: [if, unless, instead, only, just, never, for, optional, optionally, maybe, everything, anything, something,
  whatever, few, several, half, another, more, less, fewer, most, much, low, reduced, me, here, there, next, near,
  nearest, closest, by, at, beside, behind, between, under, above, below, close, before, after, until, spicy, salty,
  peppery, creamy, floor, over, across, around, toward, towards]
