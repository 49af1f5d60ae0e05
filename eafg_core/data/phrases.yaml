# The small words of the goals that `offline` reads, by their part in a sentence. Commas part the phrases.

# Anywhere, and with no bearing on what is to be done.
filler: >-
  please, pls, plz, kindly, thanks, thank you, thanks a lot, thank you very much, thanks so much, many thanks, cheers,
  if you would, if you please, if you do not mind, when you can, when you have time,
  when you get a chance, for me, for us, for dinner, for lunch, for supper, for breakfast, for the family, for my family,
  for the kids, for the children, for everyone, for later, for tonight, tonight, today, now, right now, right away, asap,
  as soon as possible, at once, immediately, quickly, carefully, gently, neatly, safely, again,
  to taste, from scratch, as usual, will you, would you, could you, can you, i am hungry, to eat
# The same, where a clause ends.
closing: in the kitchen, in my kitchen, in our kitchen, ok, okay
# The same, before a place.
indoors: kitchen
# Before the verb.
opening: >-
  hey, hi, hello, ok, okay, dear, robot, can we, could we, shall we, let us, i want you to, i need you to, i would like you to, i would love you to, i want to,
  i would like to, i need to, we need to, you should, you can, you need to, mind, do you mind, be so kind as to, try to,
  help me, help me to, go, go and, go ahead and, just, simply, maybe, perhaps, first, so, time to, it is time to,
  how about, what about, your task is to, the goal is to, the task is to, start, start by
negation: do not, dont, never, stop, no
particle: up, down, back, away
# Idle before a preposition only.
pointing: over, right, straight, directly
# Filler that may begin a new list.
additive: also, too, as well
# Filler that may make an ingredient optional.
hedge: if you can, if you could, if possible
# What it cannot do, unless a cookbook has a recipe for it.
chores: >-
  open, close, shut, turn, switch, wash, rinse, wipe, tidy, dry, heat, reheat, fill, pour, stir, mix, chop, cut, peel,
  fry, bake, serve, throw, give, hand, pass, eat, touch, swap, check, count, show, tell
asking: is, are, was, do, does, did, has, what, where, which, who, why, how
join: and, then, and then, plus, after that, afterwards, and finally, finally
either: or, nor
definite: the, my, our, your, this, that, these, those
indefinite: a, an, some, any, some of the, any of the
every: all, all of, every, each, each of, every single, every one of
both: both, both of
numbers: >-
  one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen, fourteen, fifteen, sixteen,
  seventeen, eighteen, nineteen, twenty
one: a single
two: a couple of, a couple, a pair of
# Each is one object.
paired: scissors, tongs, pliers, chopsticks, spectacles, eyeglasses, sunglasses, headphones
# After `the`, each means all of its class, as a plural does.
mass: fruit, veg, meat, poultry, seafood, dairy, cutlery, silverware, seasoning
# A vegetable or a spice; for drinking or for seeing.
ambiguous: a pepper, one pepper, 1 pepper, a single pepper, my glasses, a pair of glasses
many: lots of, a lot of, plenty of, loads of
called: called, named, labelled, labeled, number
# Adjectives that are a matter of taste, on anything.
praise: nice, lovely, tasty, delicious, yummy, beautiful, wonderful, really, very

# Cooking.
cook: >-
  make, cook, prepare, fix, whip, boil, simmer, brew, put together, throw together, rustle, making, cooking, preparing,
  i want, i need, i would like, i would love, i fancy, i feel like, i will have, can i have, could i have, may i have,
  can i get, could i get, we want, we need, we would like, have, time for
for_whom: me, us
# Adjectives that any dish of the cookbook's bears out, or that are a matter of taste.
homely: >-
  healthy, hearty, wholesome, nourishing, nutritious, comforting, warming, cosy, cozy, simple, plain, basic, easy, quick,
  classic, traditional, ordinary, regular, normal, standard, usual, homemade, home made, homestyle, home style, rustic,
  old fashioned, fresh, hot, warm, piping hot, steaming, light, savoury, savory, flavourful, flavorful, little, small,
  big, large, favourite, favorite, best, good, great, fine, proper, decent, perfect, amazing, awesome, fantastic
# Served beside a dish, and never put in it.
courses: >-
  toast, sandwich, salad, pizza, burger, hamburger, cake, pie, cookie, biscuit, pancake, waffle, muffin, pudding, coffee,
  tea, smoothie, lemonade, ice cream, ice
# One object may hold several.
portions: clove, slice, wedge, sprig, stick, stalk
# Before an ingredient.
modest: good, fresh, raw, extra, little, a little, a bit, added, additional
add: >-
  with, using, use, containing, that contains, which contains, that has, having, including, include, from, of, out of,
  made with, made from, made of, made out of, cooked with, along with, together with, add, add in, adding, put in,
  putting in, throw in, toss in, drop in, mix in, season with, season it with, seasoning it with, seasoned with,
  flavoured with, flavored with, sprinkle, sprinkle in, sprinkle with, sprinkle it with, sprinkled with, do not forget,
  do not forget to add, remember to add, be sure to add, make sure to add
drop: >-
  without, without adding, without using, without including, without putting, without putting in, without the use of,
  do not add, do not use, do not include, do not put, do not put in, dont add, dont use, never add, never use,
  not adding, not using, leave out, leaving out, skip, skipping, hold, omit, omitting, avoid, avoiding, exclude,
  sans, free of, free from, neither, with neither, i do not want, i do not like, i hate, i dislike,
  i cannot eat, i cannot have, i am allergic to
# These rule out the next thing, and leave it unclear whether a list goes on.
deny: no, not, zero, with no, with zero, add no, adding no, use no, using no, containing no, that has no, not with
# These rule a thing out only after something that is wanted: `no seasoning except salt` wants the salt.
except: except, except for, excluding, minus, apart from, other than, but for
instead: instead of, rather than, in place of
leave: leave, leaving, keep
out: out, out of it
free: free
but: but, though, however
so_that: make it, keep it, that is, which is
in_it: in it, into it, to it, in, added, at all, whatsoever, in the soup, to the soup, either
# Each with what it rules out.
exclusions:
  salt: unsalted, saltless, do not salt it, without salting, without salting it
  seasoning: unseasoned, do not season, do not season it, without seasoning it
  meat: meatless, vegetarian, vegan
  seafood: vegetarian, vegan
  dairy: vegan
  egg: vegan

# Fetching.
put: >-
  put, place, set, move, bring, carry, store, stow, stash, stick, pop, drop, lay, leave, transfer, return, relocate,
  shift, deliver, load, putting, placing, moving, bringing, add, sprinkle
# After these, `the salt` is what is in the shaker.
dose: add, sprinkle
# With no place to put it, these mean to hold it.
take: >-
  take, get, fetch, pick, pickup, grab, grasp, hold, lift, collect, retrieve, remove, find and pick, find and grab,
  find and fetch, picking, taking, getting, fetching, grabbing, bring me, bring us
# After these, `in the sink` says where a thing is. After `get` or `lift` it may say where it goes.
seize: pick, pickup, picking, grab, grabbing, grasp, retrieve, remove, find, locate, look
find: find, locate, look for
it: it, them, them both, them all, both of them, all of them
upon: on, onto, on to, upon, on top of, on the top of, atop
into: in, into, in to, inside, inside of, within
to: to
# These never say where a thing is.
towards: to, onto, on to, into, in to
source: from, out of, out from, from inside, from within, from in, from out of, off, off of, from off, from the top of
being: that is, which is, that are, which are, sitting, standing, lying
side: left, right
