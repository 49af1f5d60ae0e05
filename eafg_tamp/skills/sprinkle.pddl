(:predicates (Seasons ?o ?c) (Sprinkle ?o ?g ?c ?p ?q ?k) (Sprinkled ?o ?c))

(:action sprinkle
  :parameters (?o ?c ?g ?p ?q ?k ?t)
  :precondition (and (Sprinkle ?o ?g ?c ?p ?q ?k) (Holding ?o ?g) (At ?c ?p) (AtStance ?q)
                     (not (Obstructed ?c)) (ArmPaths ?k ?t))
  :effect (and (Sprinkled ?o ?c) (CanMove) (increase (total-cost) 3)))

(:stream solve-sprinkle
  :inputs (?o ?g ?c ?p) :domain (and (Seasons ?o ?c) (Grasp ?o ?g) (Pose ?c ?p))
  :outputs (?q ?k) :certified (and (Stance ?q) (Reach ?k) (Sprinkle ?o ?g ?c ?p ?q ?k)))
