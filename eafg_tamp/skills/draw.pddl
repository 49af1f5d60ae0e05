; Pushing an object to where it has a grasp: forward until it juts over the edge, or round until an end faces the front.
(:predicates (Awkward ?o ?p) (Draw ?o ?p ?handy ?q ?k) (Drawn ?o))

(:action draw
  :parameters (?o ?p ?handy ?q ?k ?t)
  :precondition (and (Draw ?o ?p ?handy ?q ?k) (At ?o ?p) (HandEmpty) (AtStance ?q) (not (Obstructed ?o)) (ArmPaths ?k ?t))
  :effect (and (Drawn ?o) (At ?o ?handy) (not (At ?o ?p)) (CanMove) (increase (total-cost) 5)))

(:stream solve-draw
  :inputs (?o ?p) :domain (Awkward ?o ?p)
  :outputs (?handy ?q ?k) :certified (and (Stance ?q) (Reach ?k) (Draw ?o ?p ?handy ?q ?k)))

; Pushing an object any way that takes it off the path `?blocked` of another action.
(:predicates (Crosses ?o ?p ?blocked))

(:stream solve-shove
  :inputs (?o ?p ?blocked) :domain (Crosses ?o ?p ?blocked)
  :outputs (?aside ?q ?k) :certified (and (Stance ?q) (Reach ?k) (Slide ?o ?p ?aside ?q ?k)))
