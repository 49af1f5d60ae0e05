# What the `offline` reasoner knows. It holds no fact about any kitchen.

# Each thing, with the kinds that it may be and the other words for it. `out` marks what is seldom put away.
things:
  chicken: {kinds: [chicken_leg], words: [chicken leg, drumstick, chicken drumstick]}
  carrot: {kinds: [carrot]}
  onion: {kinds: [onion]}
  potato: {kinds: [potato]}
  tomato: {kinds: [tomato]}
  vegetable: {kinds: [carrot, onion, potato, tomato], words: [veg]}
  salt: {kinds: [salt_shaker], words: [salt shaker], seasoning: true}
  pepper: {kinds: [pepper_shaker], words: [pepper shaker, black pepper], seasoning: true}
  milk: {kinds: [milk_carton], words: [milk carton, carton of milk]}
  cereal: {kinds: [cereal_box], words: [cereal box, box of cereal]}
  mug: {kinds: [mug], words: [cup], out: true}
  pot: {kinds: [pot], words: [saucepan, cooking pot, soup pot], out: true, hollow: true}
  lid: {kinds: [pot_lid], words: [pot lid], out: true, lid: true}

# A dish is made in a vessel: the ingredients go in, then the seasoning, and then the steps follow in order.
dishes:
  soup:
    words: [broth, stew]
    vessel: pot
    seasoning: [salt, pepper]  # used when they are found, unless the goal says otherwise
    steps: [filled, heated]
    implied: [water]  # words for what the steps bring anyway

# Other words for what a map may hold.
places:
  refrigerator: fridge
  cupboard: cabinet
  countertop: counter
  worktop: counter
  hob: stove
  tap: faucet

# Words for what is no fixture, though things go in it. It is searched for like any object.
containers: [bowl, pan, basket, bucket, jar, jug, kettle, tub, pot]

# Words that change nothing.
filler: [a, an, the, some, my, it, please, also, too, back, simple, plain, nice, good, hot, warm, fresh, tasty,
  delicious, homemade, quick, little, both, extra, raw, whole, chopped, sliced, diced, now, away, down, over, kitchen,
  hearty, classic, basic, lovely, yummy]

# Amounts, which are passed over when `of` follows.
measures: [pinch, dash, bit, lot, plenty, touch, hint, sprinkle, shake, piece, slice, handful, spoonful, teaspoon,
  tablespoon, cup, bowl, pot, batch, big, large, small, generous]

# Words with a meaning that the rules would get wrong. A goal that has one is refused.
beyond: [or, if, then, instead, unless, only, just, never, nor, in, on, to, for, put, make, optional, optionally, maybe,
  any, all, every, everything, anything, something, whatever, few, several, couple, me, here, there, next, near, beside,
  behind, under, close, spicy, salty, peppery, creamy, cold]
