; Putting an object down in a region, or back where it was.
(:predicates
  (MayGo ?o ?r) (Supported ?o ?p ?r) (Suits ?o ?p ?g) (Home ?o ?p) (Place ?o ?p ?g ?q ?k) (On ?o ?r))
(:functions (Detour ?o ?r))

(:derived (On ?o ?r) (exists (?p) (and (Supported ?o ?p ?r) (At ?o ?p))))

(:action place
  :parameters (?o ?r ?p ?g ?q ?k ?t)
  :precondition (and (Place ?o ?p ?g ?q ?k) (Supported ?o ?p ?r) (Holding ?o ?g) (AtStance ?q)
                     (not (Obstructed ?r)) (ArmPaths ?k ?t))
  :effect (and (At ?o ?p) (HandEmpty) (not (Holding ?o ?g)) (CanMove) (increase (total-cost) (Detour ?o ?r))))

(:stream sample-placement
  :inputs (?o ?r ?g) :domain (and (MayGo ?o ?r) (Grasp ?o ?g))
  :outputs (?p) :certified (and (Pose ?o ?p) (Supported ?o ?p ?r) (Suits ?o ?p ?g)))

(:rule :inputs (?o ?p ?g) :domain (and (Home ?o ?p) (Grasp ?o ?g)) :certified (Suits ?o ?p ?g))

(:stream solve-place
  :inputs (?o ?p ?g) :domain (Suits ?o ?p ?g)
  :outputs (?q ?k) :certified (and (Stance ?q) (Reach ?k) (Place ?o ?p ?g ?q ?k)))
