# What the `offline` reasoner knows beside the lexicon. It holds no fact about any kitchen.

# The things of which there is more to say than their names. `out` marks what is seldom put away.
things:
  salt: {seasoning: true}
  pepper: {words: [black pepper], seasoning: true}
  mug: {out: true}
  cup: {kinds: [cup, mug], out: true}
  pot: {out: true, hollow: true}
  lid: {out: true, lid: true}

# Where things are usually kept, as model-labelled weights, by a store's type or an open place's role.
# A thing goes by its nearest class in the lexicon, and an unknown one by `article`.
kept:
  food: {cabinet: 0.5, fridge: 0.2, drawer: 0.1, shelf: 0.1, surface: 0.1}
  vegetable: {fridge: 0.55, surface: 0.15, cabinet: 0.15, drawer: 0.1, freezer: 0.03, shelf: 0.02}
  onion: {cabinet: 0.4, surface: 0.2, drawer: 0.2, fridge: 0.15, shelf: 0.05}
  potato: {cabinet: 0.45, drawer: 0.25, surface: 0.15, fridge: 0.1, shelf: 0.05}
  fruit: {surface: 0.45, fridge: 0.4, cabinet: 0.08, shelf: 0.04, drawer: 0.03}
  meat: {fridge: 0.7, freezer: 0.2, surface: 0.04, cabinet: 0.02, drawer: 0.02}
  seafood: {fridge: 0.55, freezer: 0.3, cabinet: 0.1, surface: 0.03, drawer: 0.02}
  dairy: {fridge: 0.85, surface: 0.06, cabinet: 0.05, drawer: 0.02}
  milk: {fridge: 0.8, cabinet: 0.1, surface: 0.08, drawer: 0.02}
  ice_cream: {freezer: 0.95}
  ice: {freezer: 0.95}
  egg: {fridge: 0.7, surface: 0.15, cabinet: 0.1}
  seasoning: {cabinet: 0.5, surface: 0.2, shelf: 0.15, drawer: 0.15}
  condiment: {cabinet: 0.45, fridge: 0.35, surface: 0.1, shelf: 0.07, drawer: 0.03}
  drink: {fridge: 0.5, cabinet: 0.3, surface: 0.12, shelf: 0.05, drawer: 0.03}
  staple: {cabinet: 0.65, shelf: 0.12, drawer: 0.1, surface: 0.1, fridge: 0.03}
  article: {drawer: 0.35, cabinet: 0.3, surface: 0.25, shelf: 0.1}
  container: {cabinet: 0.45, surface: 0.2, shelf: 0.12, drawer: 0.1, dishwasher: 0.05, basin: 0.05, burner: 0.03}
  plate: {cabinet: 0.5, shelf: 0.15, drawer: 0.1, dishwasher: 0.1, surface: 0.1, basin: 0.05}
  cutlery: {drawer: 0.7, surface: 0.12, dishwasher: 0.1, basin: 0.05, cabinet: 0.03}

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
