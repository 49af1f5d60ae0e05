; Doors and drawers, in one or more strokes ?k. The base follows the handle, so the action ends at another stance.
(:predicates (Opens ?j ?a ?b) (Pull ?j ?a ?b ?q ?r ?k) (Push ?j ?a ?b ?q ?r ?k) (Closes ?j ?a ?b)
             (Strokes ?k) (StrokePaths ?k ?t))

(:action pull
  :parameters (?j ?a ?b ?q ?r ?k ?t)
  :precondition (and (Pull ?j ?a ?b ?q ?r ?k) (At ?j ?a) (HandEmpty) (AtStance ?q) (not (Obstructed ?j)) (StrokePaths ?k ?t))
  :effect (and (At ?j ?b) (not (At ?j ?a)) (AtStance ?r) (not (AtStance ?q)) (CanMove) (increase (total-cost) 4)))

(:action push
  :parameters (?j ?a ?b ?q ?r ?k ?t)
  :precondition (and (Push ?j ?a ?b ?q ?r ?k) (At ?j ?a) (HandEmpty) (AtStance ?q) (not (Obstructed ?j)) (StrokePaths ?k ?t))
  :effect (and (At ?j ?b) (not (At ?j ?a)) (AtStance ?r) (not (AtStance ?q)) (CanMove) (increase (total-cost) 4)))

(:stream solve-pull
  :inputs (?j ?a ?b) :domain (Opens ?j ?a ?b)
  :outputs (?q ?r ?k) :certified (and (Stance ?q) (Strokes ?k) (Pull ?j ?a ?b ?q ?r ?k)))

(:stream solve-push
  :inputs (?j ?a ?b) :domain (Closes ?j ?a ?b)
  :outputs (?q ?r ?k) :certified (and (Stance ?q) (Strokes ?k) (Push ?j ?a ?b ?q ?r ?k)))

(:stream plan-stroke-paths
  :inputs (?k) :domain (Strokes ?k) :fluents (At)
  :outputs (?t) :certified (StrokePaths ?k ?t))
