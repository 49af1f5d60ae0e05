; Holding the load up before the camera, and turning it for a frame of each side.
(:predicates (WorthHoldingUp ?o) (DisplayMotion ?o ?g ?q ?k) (Display ?k) (DisplayPaths ?k ?t) (HeldUp ?o))

(:action hold-up
  :parameters (?o ?g ?q ?k ?t)
  :precondition (and (DisplayMotion ?o ?g ?q ?k) (Holding ?o ?g) (AtStance ?q) (DisplayPaths ?k ?t))
  :effect (and (HeldUp ?o) (CanMove) (increase (total-cost) 2)))

(:stream solve-hold-up
  :inputs (?o ?g) :domain (and (WorthHoldingUp ?o) (Grasp ?o ?g))
  :outputs (?q ?k) :certified (and (Stance ?q) (Display ?k) (DisplayMotion ?o ?g ?q ?k)))

(:stream plan-display-paths
  :inputs (?k) :domain (Display ?k) :fluents (At)
  :outputs (?t) :certified (DisplayPaths ?k ?t))
