; Putting an object into a container, or a lid onto it.
(:predicates (MeantFor ?o ?c) (Lid ?o) (Put ?o ?g ?c ?p ?q ?k) (Given ?o ?c))

(:action put
  :parameters (?o ?c ?g ?p ?q ?k ?t)
  :precondition (and (Put ?o ?g ?c ?p ?q ?k) (Holding ?o ?g) (At ?c ?p) (AtStance ?q)
                     (not (Obstructed ?c)) (ArmPaths ?k ?t))
  :effect (and (Given ?o ?c) (HandEmpty) (not (Holding ?o ?g)) (CanMove) (increase (total-cost) 3)
               (when (Lid ?o) (Lidded ?c))))

(:stream solve-put
  :inputs (?o ?g ?c ?p) :domain (and (MeantFor ?o ?c) (Grasp ?o ?g) (Pose ?c ?p))
  :outputs (?q ?k) :certified (and (Stance ?q) (Reach ?k) (Put ?o ?g ?c ?p ?q ?k)))

; A lid that must go back on is picked up a second time, from wherever it was put.
(:rule :inputs (?o ?p) :domain (and (Lid ?o) (Pose ?o ?p)) :certified (Start ?o ?p))
