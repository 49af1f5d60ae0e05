# Everyday English nouns and adjectives, model-labelled. It holds no fact about any kitchen.
# Commas part the entries, and slashes the synonyms of one. An entry that is written as a plural names one object.

# Each class with its members, which may be classes too. `food` and `article` are the roots, and no words themselves.
things:
  food: >-
    vegetable/veg/veggie, fruit, meat, seafood, dairy/dairy product, seasoning/spice, herb, condiment, drink/beverage,
    staple, snack
  vegetable: >-
    carrot, onion, potato/spud, tomato, leek, celery/celery stalk/celery stick, celeriac, parsnip, turnip,
    swede/rutabaga, beet/beetroot, radish, daikon, horseradish, cabbage, lettuce, spinach, kale, chard, arugula/rocket,
    watercress, endive, broccoli, cauliflower, sprouts/brussels sprouts, bean sprouts, asparagus, artichoke, fennel,
    kohlrabi, okra, bok choy/pak choi, cucumber, zucchini/courgette, eggplant/aubergine, squash, pumpkin, marrow,
    sweet potato, yam, cassava, taro, corn/sweetcorn/sweet corn/maize/corn cob/corncob, peas, beans, lentils,
    chickpeas, mushroom, garlic/garlic clove/clove of garlic, ginger, shallot, scallion/spring onion/green onion,
    bell pepper/peppers/capsicum/sweet pepper/red pepper/green pepper/yellow pepper,
    chili/chilli/chile/chili pepper/chilli pepper/hot pepper, jalapeno/jalapeño, avocado, olive, rhubarb, seaweed/kelp/nori
  tomato: cherry tomato, plum tomato, roma tomato
  potato: russet
  lettuce: romaine, iceberg
  squash: butternut squash/butternut
  peas: split peas, snow peas, sugar snap peas
  beans: >-
    green beans/string beans, kidney beans, black beans, white beans, baked beans, broad beans, butter beans/lima beans,
    soybeans/soy beans
  mushroom: shiitake, porcini, chanterelle, oyster mushroom, button mushroom, chestnut mushroom
  fruit: >-
    apple, pear, banana, orange, lemon, lime, grapefruit, mandarin/tangerine/clementine, peach, nectarine, plum,
    apricot, cherry, grapes, berry, melon, watermelon, pineapple, mango, papaya, kiwi/kiwifruit, fig, date, prune,
    raisins, pomegranate, persimmon, coconut, guava, lychee, quince, plantain, passion fruit, dragon fruit/dragonfruit
  apple: granny smith, golden delicious
  orange: blood orange
  melon: cantaloupe, honeydew
  berry: strawberry, blueberry, raspberry, blackberry, cranberry, gooseberry
  meat: >-
    poultry/fowl, beef, veal, pork, lamb, mutton, goat, rabbit, venison, bacon, ham,
    sausage, salami, chorizo, pepperoni, hot dog, meatball, mince, steak, burger/hamburger, liver, ribs, bone,
    spam/potted meat/luncheon meat, corned beef
  poultry: chicken/chicken meat/hen, turkey, duck, goose, quail
  turkey: turkey leg, turkey breast
  duck: duck leg, duck breast
  chicken: chicken leg/drumstick/chicken drumstick, chicken breast, chicken thigh, chicken wing, chicken fillet
  beef: ground beef/minced beef, brisket, oxtail
  pork: pork chop, pork belly
  lamb: lamb chop, lamb shank
  seafood: >-
    fish, shrimp/prawn, crab/crab meat, lobster, clam, mussel, oyster, scallop, squid/calamari, octopus
  fish: salmon, tuna/tuna fish, cod, haddock, trout, mackerel, sardine, anchovy, herring, halibut, tilapia, eel
  dairy: >-
    milk, cheese, butter, cream, sour cream, whipped cream, yogurt/yoghurt, buttermilk, kefir, ghee, ice cream
  cheese: cheddar, parmesan, mozzarella, feta, brie, gouda, ricotta, cream cheese, cottage cheese, goat cheese
  seasoning: >-
    salt/sea salt/table salt/kosher salt/rock salt/sodium, pepper/black pepper/ground pepper/peppercorn, white pepper, saffron,
    paprika, cumin, turmeric, cinnamon, nutmeg, clove, cardamom, allspice, anise/star anise, caraway, cayenne/cayenne pepper,
    chili powder/chilli powder, chili flakes/chilli flakes, curry/curry powder, garam masala, garlic powder,
    onion powder, garlic salt, celery salt, lemon pepper, sumac, vanilla, msg
  herb: >-
    parsley, basil, thyme, rosemary, oregano, dill, sage, mint, chives, cilantro/coriander, tarragon, marjoram,
    bay leaf/bay, lemongrass
  condiment: >-
    sauce, oil, vinegar, ketchup/catsup, mustard, mayonnaise/mayo, relish, pickle/gherkin, capers, salsa, pesto, hummus,
    miso, wasabi, tahini, dressing, gravy, paste, puree, jam, jelly, marmalade, honey, syrup, peanut butter, margarine,
    lard, sauerkraut, kimchi, truffle
  sauce: soy sauce/soy, tomato sauce, hot sauce, fish sauce, pasta sauce, barbecue sauce, worcestershire sauce
  oil: olive oil, sunflower oil, vegetable oil, sesame oil, coconut oil
  paste: tomato paste, curry paste
  syrup: maple syrup
  drink: >-
    milk, juice, tea, coffee, cocoa, soda/pop, cola/coke, lemonade, beer, wine, cider, whisky/whiskey, vodka, rum,
    brandy, sherry, sake, champagne, smoothie, water bottle/bottle of water/bottled water/mineral water,
    almond milk, soy milk, oat milk, chocolate milk
  juice: orange juice, apple juice, lemon juice, lime juice, tomato juice, grape juice
  staple: >-
    rice, pasta, noodles, bread, flour, sugar, cereal, oats/oatmeal/porridge, barley, quinoa, couscous, bulgur, millet,
    wheat, semolina, polenta, starch/cornstarch/cornflour, yeast, baking powder, baking soda, powder,
    gelatin/gelatine/jello/jell-o, cake mix, cat food, dog food,
    egg, tofu, tempeh, stock/bouillon, stock cube/bouillon cube, coconut milk, coconut cream, dumpling, wonton, gnocchi, croutons,
    breadcrumbs, tortilla, dough, nut, seeds, ice/ice cube, pizza, sandwich, salad, soup
  stock: chicken stock/chicken broth, beef stock/beef broth, vegetable stock/vegetable broth, fish stock, dashi
  pasta: spaghetti, macaroni, penne, orzo, ravioli, tortellini, lasagna/lasagne
  noodles: ramen, udon, vermicelli, egg noodles, rice noodles
  bread: baguette, bagel, bun, roll, toast, pita, croissant, loaf
  cereal: cornflakes, muesli, granola
  nut: almond, walnut, peanut, cashew, hazelnut, pistachio, pecan, chestnut
  seeds: sesame/sesame seeds, sunflower seeds
  snack: >-
    cookie/biscuit, cracker, chips/crisps, popcorn, pretzel, chocolate, candy/sweets, cake, cupcake, muffin, pie,
    donut/doughnut, pancake, waffle, pudding, marshmallow, gum

  article: container, utensil, cutlery/silverware, gadget, belonging, dishes
  container: >-
    pot/saucepan/cooking pot/soup pot/stockpot/stock pot, pan/frying pan/skillet, wok, casserole, cauldron, kettle,
    teapot, coffee pot, bowl, mug/coffee mug, cup/coffee cup/teacup/tea cup, glass/tumbler, jug/pitcher, carafe,
    flask/thermos, jar, bottle, can/tin, carton, box, bag, packet/pack/package, tub, tube, basket, bucket/pail, crate,
    canister, vase, colander, sieve/strainer, lunchbox/lunch box, tupperware, dish, ramekin, tureen,
    flowerpot/flower pot/plant pot, shaker, beaker, goblet, tankard
  glass: wine glass/wineglass
  bottle: water bottle
  utensil: >-
    lid/pot lid/pan lid/skillet lid/cover, plate, saucer, platter, tray, ladle, spatula, whisk, tongs, peeler, grater, masher, funnel,
    rolling pin, cutting board/chopping board, board, can opener/tin opener, bottle opener, opener, corkscrew, scissors,
    skewer, scoop, mortar, pestle, coaster, trivet, straw, toothpick, cork, cap, sponge, brush, scourer, cloth/dishcloth,
    rag, towel/tea towel/dish towel, paper towel, napkin, tissue, soap/dish soap, detergent, cleaner/cleanser/cleaning spray, spray,
    foil, cling film/plastic wrap, oven mitt/oven glove, glove, apron, candle, matches, lighter, broom, mop, dustpan
  cleaner: bleach/bleach cleanser/bleach cleaner, glass cleaner/window cleaner/windex
  cutlery: knife, fork, spoon, chopsticks
  spoon: teaspoon, tablespoon
  gadget: >-
    toaster, blender, mixer, grinder, juicer, scale, timer, thermometer, phone/mobile/cellphone/smartphone, tablet,
    laptop, remote/remote control, charger, cable, battery, flashlight/torch, radio, speaker, headphones, camera, clock,
    watch, lamp, mouse, keyboard, drill/power drill, hammer, screwdriver, wrench/spanner, pliers, clamp, padlock
  belonging: >-
    key, keyring/key ring/keychain, wallet, purse, coin, card, ring, glasses case, spectacles/eyeglasses, sunglasses, book, cookbook, notebook,
    magazine, newspaper, letter, envelope, paper, note, photo, receipt, ticket, pen, pencil, marker, crayon, eraser,
    ruler, stapler, tape, glue, string, clip, magnet, button, screw, nail, bolt, pill, medicine, vitamin, bandage,
    toothbrush, toothpaste, comb, razor, shampoo, toy, doll, teddy/teddy bear, ball, block, cube, brick, dice, marble,
    plant, flower, hat, shoe, sock, scarf, umbrella, stone/rock
  ball: tennis ball, golf ball, ping pong ball/table tennis ball, baseball, softball, racquetball, soccer ball/football
  toy: toy airplane/toy plane/toy aeroplane/airplane, toy car, lego brick/lego/duplo/lego duplo
  cube: rubik's cube/rubiks cube/rubik cube

# Classes that only sort the list above, or are too vague. No goal can ask for one.
unspoken: food, article, staple, gadget, belonging, dishes

# Things and colours that people often call by each other's names.
akin:
  - mug, cup, beaker, tankard
  - cup, glass, beaker, goblet
  - glass, spectacles
  - glass, sunglasses
  - key, keyring
  - kettle, teapot
  - jug, carafe
  - bottle, flask
  - pen, pencil, marker
  - cookie, cracker
  - pot, pan, casserole, cauldron
  - onion, shallot, scallion
  - pepper, white pepper
  - sweet potato, yam
  - pasta, noodles
  - orange, mandarin
  - jam, jelly, marmalade
  - soda, cola
  - cloth, rag, towel
  - sponge, scourer
  - plate, dish, saucer, platter
  - bowl, dish
  - box, carton, packet
  - stock, stock cube
  - beef, steak, mince, burger
  - lamb, mutton
  - squash, pumpkin
  - wallet, purse
  - gelatin, jelly
  - peach, nectarine
  - block, cube, brick
  - blue, teal
  - green, teal
  - red, pink
  - purple, pink
  - grey, silver
  - yellow, gold
  - brown, beige
  - white, beige

# What food comes in: a `rice_bag` is rice.
packages: >-
  carton, box, bag, sack, packet, pack, package, pouch, sachet, can, tin, jar, bottle, jug, tub, tube, canister, container,
  shaker, cellar, mill, grinder, dispenser, loaf, bar, block, stick, slice, wedge, bunch, head, bulb, sprig, fillet

# Words that make a new thing of the one before them: `carrot juice` is no list.
products: juice, sauce, paste, puree, powder, oil, stock, syrup, jam, vinegar, flour, seeds, chips, cake, pie, salad

# Adjectives that tell one object from another. Those of one group exclude each other.
qualities:
  colour: >-
    red, orange, yellow, green, blue, purple/violet, pink, brown, black, white, grey/gray, teal/turquoise/cyan, beige,
    silver, gold/golden
  side: left/leftmost, right/rightmost, middle/centre/center
  depth: front, back/rear
  level: top/upper/topmost/highest, bottom/lower/lowest
  size: big/large, small/little/tiny/mini/baby, medium
  height: tall, short, long, flat
  width: wide, narrow, thin, thick
  weight: heavy, light
  shape: round, square, oval
  material: >-
    wooden/wood, plastic, metal, steel, iron, copper, glass, ceramic/china/porcelain, paper, rubber, cardboard, clay,
    foam
  pattern: striped, spotted, dark, pale
  age: new, old, fresh, stale, ripe, unripe, rotten, leftover
  cleanness: clean, dirty/used
  fullness: full, empty
  state: >-
    raw, cooked, boiled, fried, roasted/roast, grilled, baked, smoked, frozen, dried/dry, canned/tinned, pickled,
    chopped, sliced, diced, minced, grated, peeled, crushed, mashed, shredded, ground, whole, skimmed/skim, boneless,
    skinless, organic, wild
  warmth: hot, warm, cold/chilled
  order: first, second, third, other, spare, favourite/favorite, broken, sharp

# Where things go. A goal that names one which the map lacks is a halt.
places: >-
  fridge/refrigerator/icebox/ice box, freezer, cabinet/cupboard, drawer, shelf, sink/basin/washbasin,
  counter/countertop/counter top/worktop/work top/work surface/worksurface/benchtop, table, desk, island, bench,
  stove/stovetop/stove top/cooker/cooktop/hob/range, burner/hotplate/hot plate/ring/flame, faucet/tap, knob, door,
  oven, microwave/microwave oven, dishwasher, grill/broiler, barbecue, air fryer/fryer, slow cooker, rice cooker,
  pressure cooker, coffee machine/coffee maker, washing machine/washer, dryer, pantry/larder, closet/wardrobe,
  sideboard, dresser, bookshelf/bookcase, rack/dish rack/drying rack, draining board/drainboard, windowsill/window sill,
  trash/trash can/garbage/garbage can/bin/rubbish/rubbish bin/dustbin/wastebasket, recycling/recycling bin, compost,
  cart/trolley, chair, stool, sofa/couch, bed, nightstand, dining table, coffee table, bar, safe, fireplace, bathtub,
  living room, dining room, bedroom, bathroom, hallway/hall, office, garage, garden, balcony, basement/cellar, attic

# A place that the map lacks, and those that may have been meant by it. The goal is then refused, and is no halt.
like:
  pantry: cabinet
  closet: cabinet
  sideboard: cabinet, counter
  dresser: cabinet, drawer
  cabinet: pantry, closet, sideboard
  counter: table, island, bench
  island: counter
  bench: counter, table
  bar: counter
  desk: table
  dining table: table
  coffee table: table
  draining board: sink
