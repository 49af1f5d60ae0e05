; Knobs and faucets. Turning one on serves the container that stands in its region: with heat, or with water.
(:predicates (Turns ?j ?a ?b) (Turn ?j ?a ?b ?q ?k) (Feeds ?j ?b ?r ?c) (Served ?c ?r)
  (Runs ?j ?b) (Ready ?j ?b))

; A burner or a tap that is to serve a container is never turned on without it.
(:derived (Ready ?j ?b) (exists (?r ?c) (and (Feeds ?j ?b ?r ?c) (On ?c ?r))))

(:action turn
  :parameters (?j ?a ?b ?q ?k ?t)
  :precondition (and (Turn ?j ?a ?b ?q ?k) (At ?j ?a) (HandEmpty) (AtStance ?q) (not (Obstructed ?j)) (ArmPaths ?k ?t)
                     (or (not (Runs ?j ?b)) (Ready ?j ?b)))
  :effect (and (At ?j ?b) (not (At ?j ?a)) (CanMove) (increase (total-cost) 3)
               (forall (?r ?c) (when (and (Feeds ?j ?b ?r ?c) (On ?c ?r)) (Served ?c ?r)))))

(:stream solve-turn
  :inputs (?j ?a ?b) :domain (Turns ?j ?a ?b)
  :outputs (?q ?k) :certified (and (Stance ?q) (Reach ?k) (Turn ?j ?a ?b ?q ?k)))
