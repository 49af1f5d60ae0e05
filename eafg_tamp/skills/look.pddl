; Taking the look ?x, a place and a number, from one of the views in ?views.
(:predicates (Worth ?x ?views) (Viewpoint ?x ?q ?v) (View ?x ?v) (Gaze ?x ?v ?t) (Looked ?x)
             (NeedsHand ?x) (SetAside ?o))

(:action look
  :parameters (?x ?q ?v ?t)
  :precondition (and (Viewpoint ?x ?q ?v) (AtStance ?q) (not (Obstructed ?x)) (Gaze ?x ?v ?t)
                     (or (HandEmpty) (not (NeedsHand ?x))))
  :effect (and (Looked ?x) (CanMove) (increase (total-cost) 1)))

; What is put down to free the hand for a look is picked up again from there.
(:rule :inputs (?o ?p) :domain (and (SetAside ?o) (Pose ?o ?p)) :certified (Start ?o ?p))

(:stream sample-viewpoint
  :inputs (?x ?views) :domain (Worth ?x ?views)
  :outputs (?q ?v) :certified (and (Stance ?q) (View ?x ?v) (Viewpoint ?x ?q ?v)))

(:stream plan-gaze
  :inputs (?x ?v) :domain (View ?x ?v) :fluents (At Holding)
  :outputs (?t) :certified (Gaze ?x ?v ?t))
