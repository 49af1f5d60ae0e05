"""Goals as people type them: `offline` reads each one rightly, or refuses it and names the word."""

import re

import pytest
from toy_world import toy_map

from eafg_core.domain.bundled import PREDICATES
from eafg_core.errors import InputError
from eafg_core.evidence.layout import layout_of, traits_of
from eafg_core.randomness import keyed
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import RequirementsRequest

# What the pot gets: `?` is optional, `2x` a count, `all:` every one, and `-` what must stay out.
SOUPS = """
chicken salt? pepper?
    make a healthy chicken soup | make chicken soup from scratch | MAKE CHICKEN SOUP!!! | chicken soup please
    Could you please make me some chicken soup? | I'd like chicken soup, please! | make chicken broth for dinner
    Hey robot, cook a big pot of chicken soup. Thanks! | make chicken soup if you can | make chicken soup with water
chicken sea_salt pepper?
    make chicken soup with sea salt
chicken salt pepper
    make chicken soup with salt & pepper | make chicken soup, and then add salt and pepper to taste
chicken salt pepper?
    make chicken soup. Do not forget the salt. | make chicken soup with a pinch of salt
chicken pepper? -salt
    make chicken soup without adding salt | make chicken soup with no added salt | make chicken soup, no added salt
    make chicken soup, hold the salt | make chicken soup. Don't add salt. | make chicken soup but not with salt
    make no-salt chicken soup | make salt-free chicken soup | make unsalted chicken soup | make chicken soup (no salt)
    make chicken soup w/o salt | make chicken soup and leave the salt out | make chicken soup and don't salt it
    make chicken soup and do not put salt in it | make chicken soup with no salt whatsoever | chicken soup sans salt
chicken pepper? -sodium
    make sodium-free chicken soup | make chicken soup, sodium free
chicken -seasoning
    make chicken soup without seasoning | make unseasoned chicken soup | make chicken soup and do not season it
chicken -salt -pepper
    make chicken soup without salt and pepper | make chicken soup with neither salt nor pepper
    make chicken soup, no salt, no pepper | make chicken soup and don't add any salt or pepper
chicken salt -pepper
    make chicken soup with salt, not pepper | make chicken soup with salt instead of pepper
chicken salt? pepper? -onion
    make chicken soup without onion | make onion-free chicken soup | make chicken soup, I'm allergic to onions
chicken pepper? -salt -onion -carrot
    make chicken soup without salt, onion, and carrot | make chicken soup with no salt, onions or carrots
chicken carrot pepper? -salt
    make chicken soup without salt and add carrots | make chicken soup without salt, with carrots
chicken carrot salt? pepper? -onion
    make chicken soup with carrots rather than onions | make chicken and carrot soup but no onions in it
chicken 4xcarrot salt? pepper?
    make chicken soup with four carrots | make chicken soup w/ 4 carrots
chicken 2xcarrot 3xonion salt? pepper?
    make chicken soup with both carrots and three onions | make chicken soup with a couple of carrots, 3 onions
all:vegetable salt? pepper? -onion
    make soup with all the vegetables except onion
chicken egg_noodles butter_beans salt? pepper?
    make chicken soup with egg noodles and butter beans
chicken carrot salt pepper
    make chicken soup with salt pepper and carrot | make chicken carrot soup with salt and pepper
chicken saffron salt? pepper?
    make chicken soup with saffron
"""

# Each need, with `@` for where it is, and then what must hold.
FETCHES = """
mug: on(mug, trough)
    put mug in sink | Could you put the mug in the sink, please? | Would you mind putting my mug in the kitchen sink?
    put the mug right back in the sink | get the mug into the sink | pick up the mug and put it in the sink
    take the mug to the sink | put one of the mugs in the sink | put any mug in the basin
pot: on(pot, range_left_burner)
    put the pot on the stovetop | put the pot on the cooker | put the pot on the hob | lift the pot onto the stove
    put the pot on the stove top
pot: on(pot, range_right_burner)
    put the pot on the right-hand burner | put the pot on the burner on the right | put the pot on burner right
2xmug: on(mug, trough)
    put both mugs in the sink | put both of the mugs in the sink | put the two mugs in the sink | put 2 mugs in the sink
all:mug: on(mug, trough)
    put the mugs in the sink | put all mugs in the sink | put every mug in the sink
all:mug all:plate: on(mug, trough) on(plate, trough)
    put every mug and plate in the sink
red_mug: on(red_mug, trough)
    put the red mug in the sink | put red_mug in the sink
left_mug: on(left_mug, trough)
    put the left mug in the sink | put the mug on the left in the sink
mug_2: on(mug_2, trough)
    put mug 2 in the sink | put mug_2 in the sink | put the mug number 2 in the sink
mug@locker: on(mug, trough)
    put the mug from the locker in the sink | move the mug to the sink from the locker
    put the mug that is in the locker in the sink | take the mug out of the locker and put it in the sink
mug milk: on(mug, trough) in(milk, cooler)
    put the mug in the sink and the milk in the fridge | put the mug in the sink, then put the milk in the refrigerator
mug mug_2: on(mug, trough) in(mug_2, cooler)
    put a mug in the sink and a mug in the fridge
milk@cooler: holding(milk)
    take the milk from the fridge | grab the milk in the fridge | bring us the milk from the fridge
milk: holding(milk)
    bring me the milk | fetch me the milk | Could you bring me some milk, please?
milk: on(milk, bench)
    bring the milk to the bench | bring me the milk and put it on the bench
pot@range_left_burner,range_right_burner: holding(pot)
    take the pot off the stove
salt pot: sprinkled(salt, pot)
    put some salt in the pot | put salt in the pot | add the salt to the pot | take the salt and sprinkle it in the pot
salt pot: in(salt, pot)
    put the salt in the pot
salt pepper pot: in(salt, pot) in(pepper, pot)
    put the salt and pepper in the pot
all:fruit all:meat: in(fruit, cooler) in(meat, cooler)
    put the fruit and the meat in the fridge | put the fruit and meat in the fridge
meat: holding(meat)
    pick up the meat | get me some meat
scissors: holding(scissors)
    pick up a pair of scissors | pick up the scissors
pepper_shaker: holding(pepper_shaker)
    grab a pepper shaker
"""

# The words that the refusal names are in brackets. What it suggests follows `>`.
REFUSED = """
make [chiken] soup > chicken | make chicken soup with [zanahoria] | [mkae] chicken soup > make
make chicken [suop] > soup | make chicken soup without [slat] > salt | make chicken soup [wihtout] salt > without
put the milk in the [frige] > fridge | put the [mgu] in the sink > mug | put [teh] mug in the sink > the
put the pot in the [ovn] > oven | put the [taza] in the sink | put the mug in the [fregadero] | [haz] sopa de pollo
make [курица] soup | make chicken soup without [🧂] | make [low]-sodium chicken soup
make chicken soup with [less] salt | make chicken soup without too [much] salt
make chicken soup without [a lot of salt] | make chicken soup with [only] salt | make chicken soup not [without] salt
make chicken soup without seasoning [except] salt | make chicken soup without salt [instead of] pepper
make chicken soup without salt and [a carrot] | make chicken soup without salt, [carrots] too
make chicken soup, no salt, [pepper] | make chicken soup with no salt and [carrots]
make chicken soup without salt, and [carrots] | make chicken soup no [salt carrots]
make salt and pepper [free] chicken soup | make chicken soup with carrots [if possible]
make chicken soup with salt [or] pepper | make chicken soup with [half] an onion | make chicken soup with [0] carrots
make chicken soup with [200g] carrots | make chicken soup with carrots [2] | make chicken soup with [another] carrot
make chicken soup with [chopped] onions | make [cold] tomato soup | make [orange carrot] soup
make two chicken [soups] | make chicken soup [twice] | make chicken soup [for] two
make chicken soup with the carrot in the [bowl] | make chicken soup with the [lid] on
make chicken soup and [serve] it | make chicken soup then [put] the mug in the sink | [stop] making chicken soup
[do not] put the mug in the sink | [is] there chicken soup? | [how] do I make chicken soup? | [where] is the milk?
[open] the fridge | [find] the milk | put the [other] mug in the sink | put [another] mug in the sink
put [some] mugs in the sink | put [it] in the sink | put all the mugs [except] the red one in the sink
put all the mugs [but] one in the sink | put [no] mug in the sink | put [only] the mug in the sink
put the mug [not] in the sink | put the mug in the sink, [not] the pot | put the [dishes] in the sink
put the mug in the sink [instead] of the fridge | put the mug in the sink [or] the fridge
put the mug in the sink [if] it is dirty | put the [red] and blue mugs in the sink
put the mug [upside] down in the sink | put the mug to the [left of] the sink
pick up the mug and the pot and put [it] in the sink | pick up the mug and [wash] it
pick up the mug [without] the lid | [lift] the pot on the stove | [collect] the mugs in the sink
put the pot on the stove, [right] | put the pot on [both] burners | put the pot on the [back burner]
put the mug on the [other counter] | put the mug in the [bathroom sink] | put the mug on the [floor]
put the mug in the sink that is on the [bench] | hold the mug [over] the sink | put the mug in the [sink first]
make [chicken liver] soup | make tomato soup with [almond butter] | make soup with the [leftover] chicken
make [toast] and tomato soup | make tomato soup with a [salad] | make tomato soup with three [cloves of garlic]
make tomato soup with [a pepper] | put [one pepper] in the pot | put [my glasses] in the sink
put the red mugs and [bowls] in the sink | put three mugs and [plates] in the sink | [sprinkle] salt on the bench
take the carrot and [sprinkle] it in the pot | make tomato soup and a [sandwich]
put the milk in the fridge and the [onion] too | [bring] me the milk on the bench
put the milk [away] | put [away] the milk, please | put the mug [back] | [put] the milk
"""


def goals_in(line):
    return [goal.strip() for goal in line.split("|")]


def rows_of(table):
    rows, meaning = [], ""
    for line in table.strip().splitlines():
        if line.startswith(" "):
            rows += [(goal, meaning) for goal in goals_in(line)]
        else:
            meaning = line
    return rows


def read(goal):
    world_map, reasoner = toy_map(), OfflineReasoner()
    layout, traits = layout_of(world_map), traits_of(world_map)
    reasoner.check_goal(goal, layout, traits)
    request = RequirementsRequest(goal, layout, PREDICATES, tuple(world_map.kinds), traits=traits)
    return reasoner.requirements(request).requirements


def short(need):
    amount = "all:" * need.every + f"{need.count}x" * (need.count > 1)
    return amount + need.name + "?" * need.optional + f"@{','.join(need.at)}" * bool(need.at)


@pytest.mark.parametrize(("goal", "meaning"), rows_of(SOUPS))
def test_a_soup_has_what_is_asked_for_and_lacks_what_is_ruled_out(goal, meaning):
    wanted = read(goal)
    assert {*map(short, wanted.needs), *(f"-{need.name}" for need in wanted.unwanted)} == {*meaning.split(), "pot"}
    assert {f"in({need.name}, pot)" for need in wanted.unwanted} <= {*wanted.forbidden}
    assert not wanted.fixtures


@pytest.mark.parametrize(("goal", "meaning"), rows_of(FETCHES))
def test_a_fetch_says_which_how_many_and_where(goal, meaning):
    wanted = read(goal)
    assert f"{' '.join(map(short, wanted.needs))}: {' '.join(wanted.literals)}" == meaning
    assert not wanted.fixtures


@pytest.mark.parametrize("row", [row for line in REFUSED.strip().splitlines() for row in goals_in(line)])
def test_a_refusal_names_the_word(row):
    marked, _, meant = row.partition(" > ")
    with pytest.raises(InputError) as refusal:
        read(re.sub(r"[][]", "", marked))
    assert f"does not understand {re.split(r'[][]', marked)[1]!r} in" in str(refusal.value)
    assert not meant or f"Did you mean {meant!r}?" in str(refusal.value)


@pytest.mark.parametrize("place", ["oven", "microwave", "dishwasher", "freezer"])
def test_a_place_that_is_really_absent_is_a_missing_fixture(place):
    assert (
        read(f"put the pot in the {place}").fixtures == read(f"make chicken soup in the {place}").fixtures == (place,)
    )


@pytest.mark.parametrize("word", ["blorp", "not", "never", "unless", "7"])
def test_no_word_can_be_slipped_into_a_goal_unnoticed(word):
    random, goals = keyed(0, word), [goal for goal, _ in rows_of(SOUPS) + rows_of(FETCHES)]
    for goal in goals:
        words = goal.split()
        words.insert(random.integers(len(words) + 1), word)
        try:
            changed = read(" ".join(words))
        except InputError:
            continue
        assert word != "blorp" and changed != read(goal), words
