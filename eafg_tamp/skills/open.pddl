; Doors and drawers. The base follows the handle, so the action ends at another stance.
(:predicates (Opens ?j ?a ?b) (Pull ?j ?a ?b ?q ?r ?k) (Push ?j ?a ?b ?q ?r ?k) (Closes ?j ?a ?b))

(:action pull
  :parameters (?j ?a ?b ?q ?r ?k ?t)
  :precondition (and (Pull ?j ?a ?b ?q ?r ?k) (At ?j ?a) (HandEmpty) (AtStance ?q) (not (Obstructed ?j)) (ArmPaths ?k ?t))
  :effect (and (At ?j ?b) (not (At ?j ?a)) (AtStance ?r) (not (AtStance ?q)) (CanMove) (increase (total-cost) 4)))

(:action push
  :parameters (?j ?a ?b ?q ?r ?k ?t)
  :precondition (and (Push ?j ?a ?b ?q ?r ?k) (At ?j ?a) (HandEmpty) (AtStance ?q) (not (Obstructed ?j)) (ArmPaths ?k ?t))
  :effect (and (At ?j ?b) (not (At ?j ?a)) (AtStance ?r) (not (AtStance ?q)) (CanMove) (increase (total-cost) 4)))

(:stream solve-pull
  :inputs (?j ?a ?b) :domain (Opens ?j ?a ?b)
  :outputs (?q ?r ?k) :certified (and (Stance ?q) (Reach ?k) (Pull ?j ?a ?b ?q ?r ?k)))

(:stream solve-push
  :inputs (?j ?a ?b) :domain (Closes ?j ?a ?b)
  :outputs (?q ?r ?k) :certified (and (Stance ?q) (Reach ?k) (Push ?j ?a ?b ?q ?r ?k)))
