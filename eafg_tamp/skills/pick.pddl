(:predicates (Start ?o ?p) (Pick ?o ?p ?g ?q ?k))

(:action pick
  :parameters (?o ?p ?g ?q ?k ?t)
  :precondition (and (Pick ?o ?p ?g ?q ?k) (At ?o ?p) (HandEmpty) (AtStance ?q) (not (Obstructed ?o)) (ArmPaths ?k ?t))
  :effect (and (Holding ?o ?g) (not (At ?o ?p)) (not (HandEmpty)) (CanMove) (increase (total-cost) 3)))

(:stream sample-grasp
  :inputs (?o) :domain (Movable ?o)
  :outputs (?g) :certified (Grasp ?o ?g))

(:stream solve-pick
  :inputs (?o ?p ?g) :domain (and (Start ?o ?p) (Grasp ?o ?g))
  :outputs (?q ?k) :certified (and (Stance ?q) (Reach ?k) (Pick ?o ?p ?g ?q ?k)))
