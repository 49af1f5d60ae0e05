; Taking the look ?x, a place and a number, from one of the views in ?views.
(:predicates (Worth ?x ?views) (Viewpoint ?x ?q ?v) (View ?x ?v) (Gaze ?x ?v ?t) (Looked ?x))

(:action look
  :parameters (?x ?q ?v ?t)
  :precondition (and (Viewpoint ?x ?q ?v) (AtStance ?q) (not (Obstructed ?x)) (Gaze ?x ?v ?t))
  :effect (and (Looked ?x) (CanMove) (increase (total-cost) 1)))

(:stream sample-viewpoint
  :inputs (?x ?views) :domain (Worth ?x ?views)
  :outputs (?q ?v) :certified (and (Stance ?q) (View ?x ?v) (Viewpoint ?x ?q ?v)))

(:stream plan-gaze
  :inputs (?x ?v) :domain (View ?x ?v) :fluents (At Holding)
  :outputs (?t) :certified (Gaze ?x ?v ?t))
