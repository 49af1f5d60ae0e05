; The state that all skills share, driving, and the arm's paths.
; A thing is an object or a joint, and its value a pose or a position.
(:predicates
  (At ?thing ?value) (AtStance ?q) (Holding ?o ?g) (HandEmpty) (CanMove)
  (Stance ?q) (Reach ?k) (Pose ?o ?p) (Grasp ?o ?g) (Movable ?o)
  (BasePath ?q ?t) (ArmPaths ?k ?t)
  (Obstructs ?thing ?value ?x) (Lidded ?x) (Obstructed ?x))

; Closed doors, lids, and what an earlier try found to be in the way.
(:derived (Obstructed ?x)
  (or (Lidded ?x) (exists (?thing ?value) (and (Obstructs ?thing ?value ?x) (At ?thing ?value)))))

(:action move
  :parameters (?from ?to ?t)
  :precondition (and (CanMove) (AtStance ?from) (BasePath ?to ?t))
  :effect (and (not (CanMove)) (not (AtStance ?from)) (AtStance ?to) (increase (total-cost) 1)))

(:stream plan-base-path
  :inputs (?q) :domain (Stance ?q) :fluents (AtStance At Holding)
  :outputs (?t) :certified (BasePath ?q ?t))

(:stream plan-arm-paths
  :inputs (?k) :domain (Reach ?k) :fluents (At)
  :outputs (?t) :certified (ArmPaths ?k ?t))
