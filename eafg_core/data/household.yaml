# What the things of lexicon.yaml are like, model-labelled. That file has their synonyms and classes.
# Each key is a least size: the three extents, in millimetres, of the smallest ordinary specimen. A halt rests on it.
# A thing that is left out is like its class. One that is listed twice comes in both forms, and has the lesser size.

# Things as they are, by their form. Those of one form pass for each other in a poor view.
loose:
  round:
    10x10x8: blueberry, cranberry, marble
    15x15x12: cherry, raspberry, blackberry, gooseberry, olive, dice
    20x20x20: cherry tomato, radish, sprouts, chestnut, lychee, meatball, truffle
    28x22x18: date, prune, walnut, mushroom
    30x25x25: strawberry, shallot
    35x35x30: garlic, apricot, fig, ball
    40x40x35: plum, lime, mandarin, tomato, passion fruit
    40x40x40: golf ball, ping pong ball
    50x40x35: potato, kiwi, egg
    45x45x40: onion, beet, turnip, guava, persimmon
    55x45x45: lemon
    50x50x45: apple, peach, nectarine, muffin, cupcake
    55x55x55: orange, racquetball
    65x50x50: pear, avocado, bell pepper, quince
    60x60x60: tennis ball, pomegranate, kohlrabi, artichoke
    70x70x70: baseball, celeriac, swede, fennel
    80x80x70: grapefruit, dragon fruit
    80x60x55: mango
    88x88x88: softball, coconut, pumpkin
    100x100x90: cabbage, cauliflower, melon, soccer ball
    120x80x80: papaya, squash
    140x140x130: watermelon
    65x55x30: bun, roll, donut, bagel
  long:
    25x3x3: screw, nail, bolt
    60x2x2: toothpick
    40x8x8: chili, okra
    35x20x20: cork
    40x10x10: battery
    50x20x18: jalapeno, ginger
    80x8x7: pen, pencil, crayon
    90x12x12: marker
    70x20x10: lighter
    80x20x20: candle, flashlight, sausage, hot dog
    100x20x20: carrot, parsnip, horseradish
    110x30x28: banana, zucchini, cucumber, corn, salami, chorizo
    100x40x35: sweet potato, yam, eggplant, chicken leg, croissant, endive, taro
    150x8x8: asparagus, scallion, rhubarb, lemongrass
    150x20x15: celery, leek
    170x35x35: plantain, daikon, cassava, marrow
    220x45x35: baguette
    150x4x3: straw, skewer, chopsticks
    110x20x8: spoon
    130x18x8: fork
    150x14x4: knife
    100x45x8: scissors
    110x20x10: peeler, corkscrew, thermometer, razor
    80x30x4: bottle opener, comb
    130x40x25: can opener, scoop, pestle, opener
    140x12x12: toothbrush
    150x20x1: ruler
    140x25x20: brush
    90x18x18: screwdriver
    100x20x5: wrench
    110x45x10: pliers
    180x45x40: whisk, masher
    200x30x20: tongs
    200x45x8: spatula
    200x60x40: ladle
    200x35x35: rolling pin
    200x70x20: hammer
    110x35x12: remote
    200x45x40: umbrella
    600x100x40: broom, mop
    120x35x20: fish
  flat:
    16x16x1: coin, ring
    10x10x2: button, pill, magnet
    25x7x1: clip
    25x25x5: cap
    45x20x2: key, keyring
    55x18x1: bandage
    50x30x1: note, receipt, ticket
    80x50x1: card, photo
    140x90x1: letter, envelope, paper
    40x40x4: cookie
    80x80x3: coaster, pancake, waffle, toast, tortilla, pita
    120x120x20: lid
    110x110x12: saucer, trivet
    150x150x15: plate
    200x140x10: platter, tray
    180x120x4: cutting board, board
    180x180x10: pizza
    90x70x12: steak, salmon
    90x60x15: chicken breast, pork chop, lamb chop
    90x60x8: wallet, purse
    110x55x7: phone
    180x110x6: tablet
    260x180x10: laptop
    260x100x10: keyboard
    100x70x5: notebook
    150x100x8: book, cookbook
    200x140x2: magazine, newspaper
    130x130x15: scale
    90x90x2: napkin, tissue
    100x100x4: cloth, rag
    140x100x10: towel, apron, scarf, glove, oven mitt
    110x60x8: sock
    200x180x40: dustpan
  hollow:
    60x55x55: cup, glass, beaker
    85x65x65: mug, tankard
    120x55x55: goblet, wine glass
    65x65x30: ramekin
    90x90x40: bowl, dish, mortar
    80x60x30: tupperware
    140x100x40: lunchbox
    140x140x70: pot, casserole, cauldron, tureen
    250x140x30: pan
    260x260x70: wok
    150x100x90: teapot, coffee pot
    160x130x130: kettle
    110x80x80: jug, carafe
    90x50x50: vase
    60x60x55: flowerpot
    80x60x60: funnel
    150x70x30: sieve
    160x160x70: colander
    140x120x60: basket
    140x140x130: bucket
    250x180x100: crate
  bulky:
    15x15x10: lego brick, block, cube, brick, stone, eraser
    20x20x20: ice
    40x25x12: padlock, watch
    45x45x12: tape
    40x30x20: charger, cable, string, toy, timer
    50x25x15: toy car, clamp, stapler
    50x50x50: rubik's cube
    60x40x15: soap, scourer
    80x50x14: sponge
    60x40x20: cheese, butter
    70x40x25: chicken wing, chicken thigh, dumpling, shrimp
    80x50x25: mouse, camera, speaker, radio, clock
    80x60x30: toy airplane, doll, teddy, grapes
    80x60x40: cake, pie, sandwich, burger, dough
    120x35x20: spectacles, sunglasses
    140x50x30: glasses case
    100x70x60: broccoli, bok choy, plant
    120x30x20: parsley, basil, mint, dill, cilantro, chives, flower
    120x100x70: lettuce, kale, chard, bread
    120x60x40: grater, grinder
    140x100x50: headphones
    150x120x45: drill
    150x55x50: shoe
    160x140x30: hat
    200x80x80: paper towel
    180x100x100: pineapple, lamp, juicer, blender, mixer
    200x140x90: chicken, turkey, duck
    220x130x140: toaster

# Things by what they come in. Only the print on a package tells it from another.
packed:
  can:
    60x60x28: tuna, anchovy, salmon, can
    95x55x20: sardine, mackerel, herring
    80x50x45: spam, corned beef
    65x65x35: cat food, dog food
    60x50x50: tomato paste, paste
    65x60x60: soup, beans, baked beans, chickpeas, peas, corn, tomato sauce, coconut milk, coconut cream, baking powder
    85x50x50: soda, cola, beer
    80x65x65: coffee, cocoa, chips
    120x45x45: spray, whipped cream
  box:
    50x35x14: matches, box
    60x30x15: stock cube, gum, medicine
    80x65x22: gelatin, pudding
    90x60x30: baking soda, starch, tea, raisins, candy
    130x70x35: sugar, salt, cracker, cookie, couscous, rice, pasta, cake mix, breadcrumbs
    160x100x40: cereal, oats, detergent
    240x50x20: spaghetti
    110x100x50: tissue
    280x35x35: foil, cling film
  carton:
    80x45x35: juice, orange juice, apple juice, milk, cream, stock, chocolate milk, carton
    150x55x55: almond milk, soy milk, oat milk, buttermilk
    140x95x65: egg
  bottle:
    80x35x35: bottle, vanilla, glue, vitamin
    120x35x35: hot sauce, soy sauce, sauce, lemon juice, shampoo
    120x50x38: mustard, ketchup, mayonnaise, honey, syrup, dressing, barbecue sauce
    140x45x45: oil, olive oil, vinegar, water bottle, soda, juice, milk, lemonade, smoothie, flask
    160x55x35: soap, cleaner
    180x70x45: bleach, glass cleaner, detergent, spray
    180x50x50: beer, wine, cider, whisky, vodka, rum, brandy, sherry, sake, champagne
  jar:
    45x40x40: jar, seasoning, herb, paprika, cinnamon, cumin, curry, oregano, capers
    55x50x50: jam, jelly, marmalade, honey, mustard, pesto, relish, salsa, curry paste, condiment
    80x60x60: peanut butter, mayonnaise, pickle, olive, pasta sauce, sauerkraut, kimchi, coffee, ghee, canister
  shaker:
    55x30x30: salt, pepper, shaker
  tub:
    55x55x35: tub, yogurt, pudding, sour cream, hummus, miso, kefir
    90x70x25: margarine, cream cheese, cottage cheese, ricotta, lard, tofu, ice cream, salad
  tube:
    90x25x18: tube, toothpaste, wasabi
  bag:
    80x60x10: bag, nut, seeds, candy, marshmallow, pretzel, popcorn, powder
    130x90x25: chips, spinach, arugula, watercress, bean sprouts, green beans, croutons
    120x75x35: flour, sugar, rice, pasta, lentils, coffee, oats, barley, quinoa, bulgur, millet, wheat, semolina, polenta
  packet:
    60x45x3: packet, yeast, seaweed
    80x25x8: chocolate
    95x85x20: noodles, gnocchi, wonton, tempeh, cheese
    120x80x8: bacon, ham, pepperoni
    110x80x20: meat, beef, pork, lamb, mince, chicken, seafood

# What a picture shows, where the bare name has other meanings or says too little.
described:
  orange: orange fruit
  date: dried date fruit
  kiwi: kiwi fruit
  mandarin: mandarin orange
  squash: butternut squash
  swede: rutabaga
  sprouts: brussels sprout
  chili: chili pepper
  corn: corn cob
  chicken: whole raw chicken
  turkey: whole raw turkey
  duck: whole raw duck
  chicken leg: chicken drumstick
  salmon: salmon fillet
  roll: bread roll
  bread: loaf of bread
  ice: ice cube
  marble: glass marble
  glass: drinking glass
  jug: pitcher
  pot: cooking pot
  pan: frying pan
  lid: pot lid
  plate: dinner plate
  dish: baking dish
  mortar: mortar bowl
  board: wooden board
  cap: bottle cap
  straw: drinking straw
  sponge: kitchen sponge
  scourer: scouring pad
  soap: bar of soap
  cloth: dishcloth
  towel: tea towel
  paper towel: roll of paper towels
  opener: jar opener
  scale: kitchen scale
  mixer: hand mixer
  grinder: pepper grinder
  marker: marker pen
  nail: steel nail
  bolt: steel bolt
  clip: paper clip
  clamp: spring clamp
  drill: power drill
  tape: roll of tape
  string: ball of string
  remote: remote control
  mouse: computer mouse
  tablet: tablet computer
  speaker: loudspeaker
  block: wooden block
  teddy: teddy bear
  note: sticky note
  paper: sheet of paper
  plant: potted plant

# The same, for packages. Any other is `PACKAGE of NAME`. None may name a brand that sells other goods too.
printed:
  can: tin can
  box: cardboard box
  bottle: plastic bottle
  jar: glass jar
  tub: plastic tub
  bag: plastic bag
  flask: thermos flask
  canister: storage canister
  water bottle: water bottle
  salt: "{} of salt"
  pepper: "{} of black pepper"
  gelatin: "{} of gelatin dessert"
  spam: "{} of spam luncheon meat"
  stock: "{} of broth"
  stock cube: "{} of bouillon cubes"
  cracker: "{} of crackers"
  cookie: "{} of cookies"
  chips: "{} of potato chips"
  egg: "{} of eggs"
  nut: "{} of nuts"
  seasoning: "{} of spice"
  herb: "{} of dried herbs"
  soap: "{} of dish soap"
  detergent: "{} of laundry detergent"
  cleaner: "{} of household cleaner"
  glass cleaner: spray {} of glass cleaner
  spray: spray {}
  foil: "{} of aluminium foil"

# A specimen may be up to about three times the least size, and these any more.
any_size: >-
  ball, box, bag, bottle, jar, tub, packet, carton, toy, doll, teddy, block, cube, brick, stone, dish, bowl, tupperware,
  vase, flowerpot, plant, flower, candle, pumpkin, watermelon, squash, mushroom, potato, cheese, cake, pie, fish, ginger,
  chili, cable, string, clamp, clip, tape, towel, cloth, napkin, paper, brush, clock, speaker, radio, lamp, lid, book,
  sausage, battery, screw, nail, bolt, lego brick, toy car, toy airplane, detergent, cat food, dog food, chocolate

# Vague, or seldom met in a kitchen beside the things that they look like. They count for less, unless they are asked for.
rare: >-
  plantain, tankard, beaker, goblet, carafe, ramekin, mortar, tureen, cauldron, marrow, daikon, cassava, taro, kohlrabi,
  celeriac, swede, quince, guava, persimmon, lychee, truffle, gooseberry, cranberry, passion fruit, dragon fruit, papaya,
  horseradish, endive, racquetball, softball, ping pong ball, trivet, pestle, scoop, opener, eraser, bandage, cork,
  magnet, coaster, saucer, platter, nectarine, kefir, tempeh, millet, wheat, semolina, bulgur, lard, ghee, wasabi, sake,
  sherry, smoothie, lemon juice, paste, powder, condiment, herring, anchovy, mackerel, corned beef, buttermilk,
  shallot, scourer, cleaner, ball, tub, packet, tube, cat food, dog food, medicine, bucket, flowerpot, stone, brick, sock,
  letter, note, ticket, crayon, razor, doll, detergent

traits:
  # Something may lie inside. So it may in anything that is hollow.
  container: box, bag, jar, tub, canister, glasses case, shoe, hat, wallet, purse
  # Something may lie under it.
  cover: >-
    lid, plate, saucer, platter, tray, cutting board, board, cloth, rag, towel, napkin, apron, scarf, oven mitt, hat,
    paper, newspaper, magazine, book, cookbook, dustpan
  # It may spill. So may anything that is hollow, or in a bottle, a carton, a jar, a shaker or a tub.
  upright: plate, saucer, platter, tray, plant, cake, pie, pizza, candle, blender, soda, cola, beer
