; Pushing aside an object that cannot be picked up.
(:predicates (Slidable ?o ?p ?sides) (Slide ?o ?p ?aside ?q ?k))

(:action slide
  :parameters (?o ?p ?aside ?q ?k ?t)
  :precondition (and (Slide ?o ?p ?aside ?q ?k) (At ?o ?p) (HandEmpty) (AtStance ?q) (not (Obstructed ?o)) (ArmPaths ?k ?t))
  :effect (and (At ?o ?aside) (not (At ?o ?p)) (CanMove) (increase (total-cost) 14)))

(:stream solve-slide
  :inputs (?o ?p ?sides) :domain (Slidable ?o ?p ?sides)
  :outputs (?aside ?q ?k) :certified (and (Stance ?q) (Reach ?k) (Slide ?o ?p ?aside ?q ?k)))
